"""XLSX, XLSB, XLS and ODS."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from patent_pipelines.errors import InputError
from patent_pipelines.parallel import spans
from patent_pipelines.sources.tables.sheet import (
    BATCH_ROWS,
    HEADER_WITHIN,
    Batch,
    Cells,
    Score,
    Sheet,
    as_text,
    find_header,
    is_blank,
    table_of,
)


def workbook_sheets(path: Path, score: Score) -> list[Sheet]:
    """The visible sheets that hold anything. A workbook is held in memory."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        with path.open("rb") as stream:  # Given a path, calamine believes its extension.
            book = CalamineWorkbook.from_filelike(stream)
        grids = {
            about.name: _grid(book, about.name)
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
        }
    except CalamineError as error:
        raise InputError(
            f"It cannot be opened as a workbook ({error}). Save it as XLSX, without a password."
        ) from error
    grids = {name: grid for name, grid in grids.items() if not all(map(is_blank, grid))}
    return [_sheet(name if len(grids) > 1 else "", grid, score) for name, grid in grids.items()]


def _grid(book: Any, name: str) -> list[list[Any]]:
    """A cell that is merged downwards holds for each of its rows."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    grid = sheet.to_python(skip_empty_area=False, empty_as_none=True)
    for (top, left), (bottom, _) in merged:
        for row in grid[top + 1 : bottom + 1]:
            row[left : left + 1] = grid[top][left : left + 1]
    return grid


def _sheet(name: str, grid: list[list[Any]], score: Score) -> Sheet:
    top = [[as_text(cell) or "" for cell in row] for row in grid[:HEADER_WITHIN]]
    _, place = find_header(top, score)
    return Sheet(top[place], partial(_batches, top[place], grid, place), name)


def _batches(header: list[str], grid: list[list[Any]], place: int) -> Iterator[Batch]:
    below = enumerate(grid[place + 1 :], place + 2)
    numbers = [number for number, row in below if not is_blank(row) and row != grid[place]]
    cells = table_of(header, [grid[number - 1] for number in numbers])
    last = place + 1
    for span in spans(len(numbers), BATCH_ROWS):
        between = set(range(last + 1, last := max([last, *numbers[span]]))) - set(numbers[span])
        strays: dict[int, Cells] = {number: grid[number - 1] for number in sorted(between)}
        typed = [grid[number - 1] for number in numbers[span]]
        yield Batch(cells[span], numbers[span], strays=strays, typed=typed)
