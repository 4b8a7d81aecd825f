"""A table as the user has it, whatever file it came from."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import pyarrow as pa

Cells = Sequence[Any]
Score = Callable[[Sequence[str]], int]
"""How many known columns a row names."""
HEADER_WITHIN = 100
"""Rows, from the top."""
BATCH_ROWS, BATCH_BYTES = 2048, 8 << 20


@dataclass
class Batch:
    """Consecutive rows of a sheet, under the header as written. Empty rows are left out.

    `numbers` are the rows' numbers as a spreadsheet shows them. `broken` lists (number, reason)
    for rows that do not fit the header, and `notes` counts the remarks between or below the rows.
    `strays` has the cells of those rows, and of empty ones among the others, by number.
    `typed` has the rows as they were, if cells have types: mixed ones are text in `cells`.
    """

    cells: pa.Table
    numbers: Sequence[int]
    broken: list[tuple[int, str]] = field(default_factory=list)
    notes: int = 0
    strays: dict[int, Cells] = field(default_factory=dict)
    typed: Sequence[Cells] = ()


@dataclass(frozen=True)
class Sheet:
    """`batches` starts from the top at each call. Only a workbook's sheets have a `name`."""

    header: list[str]
    batches: Callable[[], Iterator[Batch]]
    name: str = ""

    def position(self, number: int) -> str:
        return f"sheet {self.name}, row {number}" if self.name else f"row {number}"


def is_blank(cells: Cells) -> bool:
    return all(cell is None or (isinstance(cell, str) and not cell.strip()) for cell in cells)


def find_header(rows: Sequence[Sequence[str]], score: Score) -> tuple[tuple[int, int], int]:
    """The merit and the place of the first row that names the most columns, and then is widest."""
    merits = [(score(row), sum(bool(cell.strip()) for cell in row)) for row in rows] or [(0, 0)]
    return max(merits), merits.index(max(merits))


def table_of(header: Sequence[str], rows: Sequence[Cells]) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [()] * len(header)
    return pa.Table.from_arrays(list(map(_column, columns)), list(header))


def _column(cells: Cells) -> pa.Array:
    """Of the cells' own type where they share one, and else text."""
    kinds = set(map(type, cells)) - {type(None)}
    if kinds - {str} and (len(kinds) == 1 or kinds == {int, float}):
        try:
            return pa.array(cells)
        except (pa.ArrowException, OverflowError):
            pass  # Nested values of several types, or integers past 64 bits.
    return pa.array(map(as_text, cells) if kinds - {str} else cells, pa.large_string())


def as_text(cell: Any) -> str | None:
    if cell is None or cell != cell:
        return None
    if isinstance(cell, list) and all(isinstance(item, str | None) for item in cell):
        return "\n".join(filter(None, cell))
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, date) else str(cell)
