"""Write a classified table as XLSX, CSV, parquet or JSON Lines."""

import json
from collections.abc import Callable
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from patent_pipelines.advice.layout import Classified
from patent_pipelines.errors import InputError, ParameterError
from patent_pipelines.sources.tables.mixed import of_one_type, values_of
from patent_pipelines.sources.tables.sheet import as_text

MOST_XLSX_ROWS, LONGEST_XLSX_CELL, LARGEST_XLSX_INTEGER = 1_048_575, 32_767, 10**15
_FORMULA, _NUMBER = r"^(\s*[=+\-@]|[\t\r])", r"^[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?$"


def writer_for(name: str) -> Callable[[Classified, BinaryIO], None]:
    if (suffix := Path(name).suffix.lower()) not in WRITERS:
        raise ParameterError(f"The output's name must end in one of {', '.join(WRITERS)}: {name}")
    return WRITERS[suffix]


def _csv(result: Classified, stream: BinaryIO) -> None:
    """A spreadsheet would run a cell that begins like a formula, so an apostrophe goes first."""
    from pyarrow import csv

    def inert(column: pa.Array) -> pa.Array:
        if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
            return column
        if column.type not in (pa.string(), pa.large_string()):
            column = pa.array(map(as_text, column.to_pylist()), pa.large_string())
        formula, number = (pc.match_substring_regex(column, p) for p in (_FORMULA, _NUMBER))
        risky = pc.and_not(formula, number)
        if not pc.any(risky).as_py():
            return column
        return pc.if_else(risky, pc.utf8_replace_slice(column, 0, 0, "'"), column)

    header = inert(pa.array(result.table.column_names)).to_pylist()
    stream.write("\ufeff".encode())  # Without it, Excel does not read UTF-8.
    csv.write_csv(
        pa.Table.from_arrays([inert(of_one_type(c)) for c in result.table.columns], header), stream
    )


def _parquet(result: Classified, stream: BinaryIO) -> None:
    table = _distinctly_named(result.table)
    pq.write_table(pa.table(list(map(of_one_type, table.columns)), table.column_names), stream)


def _json_lines(result: Classified, stream: BinaryIO) -> None:
    for batch in _distinctly_named(result.table).to_batches(1024):
        for cells in zip(*map(values_of, batch.columns), strict=True):
            row = dict(zip(batch.column_names, cells, strict=True))
            known = {name: value if value == value else None for name, value in row.items()}
            stream.write(f"{json.dumps(known, ensure_ascii=False, default=as_text)}\n".encode())


def _distinctly_named(table: pa.Table) -> pa.Table:
    """A repeated name gets a number, as in pandas."""
    names = table.column_names
    counts = (names[:place].count(name) for place, name in enumerate(names))
    return table.rename_columns(
        [f"{a}.{n}" if n else a for a, n in zip(names, counts, strict=True)]
    )


def _xlsx(result: Classified, stream: BinaryIO) -> None:
    from xlsxwriter import Workbook

    if len(result.table) > MOST_XLSX_ROWS:
        raise InputError(f"A workbook holds {MOST_XLSX_ROWS:,} rows. Write CSV or parquet instead.")
    with Workbook(stream, {"constant_memory": True, "remove_timezone": True}) as book:
        bold = book.add_format({"bold": True})
        shown = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss"}
        dates = {kind: book.add_format({"num_format": form}) for kind, form in shown.items()}
        for name, table in {"Patents": result.table, "By subclass": result.counts}.items():
            sheet, number = book.add_worksheet(name), 0
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table), table.num_columns - 1)
            for place, heading in enumerate(table.column_names):
                sheet.set_column(place, place, 40 if "title" in heading.lower() else 20)
                sheet.write_string(0, place, heading, bold)
            for batch in table.to_batches(1024):
                for cells in zip(*map(values_of, batch.columns), strict=True):
                    number += 1
                    for place, cell in enumerate(cells):
                        _write_cell(sheet, number, place, cell, dates)


def _write_cell(sheet: Any, row: int, column: int, cell: Any, dates: dict[type, Any]) -> None:
    """Text is only ever written as text: never as a formula, a number or a link."""
    if isinstance(cell, bool):
        sheet.write_boolean(row, column, cell)
    elif isinstance(cell, int | float) and abs(cell) < LARGEST_XLSX_INTEGER:
        sheet.write_number(row, column, cell)
    elif type(cell) in dates and getattr(cell, "year", 1900) >= 1900:
        sheet.write_datetime(row, column, cell, dates[type(cell)])
    elif text := as_text(cell):
        if len(text) > LONGEST_XLSX_CELL:
            raise InputError(
                f"Row {row + 1}, column {column + 1} has over {LONGEST_XLSX_CELL:,} characters, "
                "which a workbook cannot hold. Write CSV or parquet instead."
            )
        # XlsxWriter would take such a text for its own markup of rich text.
        sheet.write_string(row, column, f"{text} " if text.startswith("<r>") else text)


WRITERS = {".xlsx": _xlsx, ".csv": _csv, ".parquet": _parquet, ".jsonl": _json_lines}
