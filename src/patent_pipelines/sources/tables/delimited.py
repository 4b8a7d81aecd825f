"""CSV and TSV, in any dialect."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from patent_pipelines.parallel import batched
from patent_pipelines.sources.members import LARGEST_DOCUMENT
from patent_pipelines.sources.tables.sheet import (
    BATCH_BYTES,
    BATCH_ROWS,
    HEADER_WITHIN,
    Batch,
    Cells,
    Score,
    Sheet,
    find_header,
    is_blank,
    table_of,
)
from patent_pipelines.sources.tables.text import lines, open_text

_DELIMITERS = "\t;,|"
_TOP = 1 << 18


def delimited_sheet(path: Path, encoding: str, score: Score) -> Sheet:
    """The delimiter is the one that gives the best header, and then the most rows as wide."""
    csv.field_size_limit(max(csv.field_size_limit(), LARGEST_DOCUMENT))
    with open_text(path, encoding) as stream:
        top = [f"{line}\n" for line in stream.read(_TOP).lstrip("\ufeff").split("\n")]
    trials = {}
    for delimiter in _DELIMITERS:
        rows = list(islice(_records(top, delimiter), HEADER_WITHIN))
        merit, place = find_header(rows, score)
        widths = Counter(len(row) for row in rows[place:] if not is_blank(row))
        trials[delimiter] = (merit, widths[len(rows[place])]), place, rows[place], widths
    delimiter = max(trials, key=lambda delimiter: trials[delimiter][0])
    _, place, header, widths = trials[delimiter]
    quote = "'" if all(re.fullmatch("'.*'", name) for name in header if name) else '"'
    header = [name.strip("'") for name in header] if quote == "'" else header
    usual = max(widths, key=widths.__getitem__, default=0)

    def batches() -> Iterator[Batch]:
        with open_text(path, encoding) as stream:
            records = enumerate(_records(lines(stream), delimiter, quote), 1)
            yield from _batches(islice(records, place + 1, None), header, usual)

    return Sheet(header, batches)


def _batches(
    records: Iterable[tuple[int, list[str]]], header: list[str], usual: int
) -> Iterator[Batch]:
    """Empty cells past the last name are allowed in rows of the `usual` width or the header's.

    In any other row, they can be what a stray delimiter has pushed out.
    """
    width = len(header)
    named = max((place + 1 for place, name in enumerate(header) if name.strip()), default=0)
    last_cell = {width: named, named: named, max(usual, named): width}
    after_gap = False
    for chunk in batched(records, _size, BATCH_BYTES):
        rows, numbers, broken, notes = [], [], [], 0
        strays: dict[int, Cells] = {}
        for number, cells in chunk:
            if cells or named == 1:  # In a table of one column, an empty line is an empty cell.
                strays[number] = cells or [""]
            if is_blank(cells):
                after_gap = True
            elif len(cells) == 1 < named and (after_gap or cells[0].startswith(("#", "```"))):
                notes += 1
            elif len(cells) not in last_cell or not is_blank(cells[last_cell[len(cells)] :]):
                broken.append((number, f"the header has {named} cells, and this row {len(cells)}"))
            elif cells != header:
                rows.append((cells + [""] * (width - len(cells)))[:width])
                numbers.append(number)
                del strays[number]
                after_gap = False
        yield Batch(table_of(header, rows), numbers, broken, notes, strays)


def _size(record: tuple[int, list[str]]) -> int:
    return sum(map(len, record[1])) + BATCH_BYTES // BATCH_ROWS


def _records(text: Iterable[str], delimiter: str, quote: str = '"') -> Iterator[list[str]]:
    """A stray quote costs at most its own line: the lines that it swallowed are read again."""
    fresh = iter(text)
    again: deque[str] = deque()
    drawn: list[str] = []

    def draw() -> Iterator[str]:
        while (line := again.popleft() if again else next(fresh, None)) is not None:
            drawn.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(
                draw(), delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True
            ):
                drawn.clear()
                yield cells
            return
        except csv.Error:
            first, *rest = drawn
            again.extendleft(reversed(rest))
            drawn.clear()
            yield _typed_cells(first.rstrip("\n"), delimiter)


def _typed_cells(line: str, delimiter: str) -> list[str]:
    """One line whose quotes are not CSV's: part of the text, padded, or escaped by a backslash."""
    d = re.escape(delimiter)
    cell = re.compile(rf'(?:^|{d})(?: *"((?:[^"\\]++|""|\\"?)*+)" *(?={d}|$)|([^{d}]*))')
    cells = []
    for quoted, bare in cell.findall(f" {line}"):
        # TSV is often written without quoting. Elsewhere an open quote means that text is missing.
        if delimiter != "\t" and bare.lstrip().startswith('"') and bare.count('"') % 2:
            return [line]
        cells.append(re.sub(r'["\\]"', '"', quoted) or bare.lstrip(" "))
    return cells
