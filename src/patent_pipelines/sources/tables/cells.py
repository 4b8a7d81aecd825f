"""Cells as people fill them, made fit for `conform`."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
import xxhash

from patent_pipelines.corpus.identifiers import parse, publication_id
from patent_pipelines.corpus.schema import as_lists, clean_text
from patent_pipelines.scheme.symbols import canonical, path
from patent_pipelines.sources.tables.sheet import as_text

_MISSING = (
    r"(?i)^[\s\x{a0}]*(#?n[/.]?[ad]\.?|<na>|na[nt]|null|none|\\N|[-–—?.]+|#[\w/]+[!?]"
    r"|unknown|inconnue?)[\s\x{a0}]*$"
)
# What keeps a spreadsheet from taking an id for a number, and what is left when it did.
_WRAPPED = re.compile(r"""="(.*)"|'([^']*)|(\d+)[.,]0{1,2}""")
_GROUPED = re.compile(r"\d{1,3}([ ,.'])\d{3}(\1\d{3})+")
_EXPONENT = re.compile(r"(\d)(?:[.,](\d+))?[eE]\+(\d\d)")
_BETWEEN_NUMBERS = re.compile(
    r"\s*[;|\r\n]\s*|(?:,\s*|(?<=\d|\))\s+|(?<=\d[A-Z])\s+)(?=[A-Z]{2}[ -]?\d{4})"
)


def without(column: pa.Array, pattern: str = _MISSING) -> pa.Array:
    """Null for text that matches `pattern`, by default the ways to say that there is none."""
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    matching = pc.match_substring_regex(column, pattern)
    return pc.if_else(matching, None, column) if matching.true_count else column


def first_filled(columns: Sequence[pa.Array]) -> pa.Array:
    return columns[0] if len(columns) == 1 else pc.coalesce(*map(clean_text, columns))


def plain(column: pa.Array) -> list[str | None]:
    """Short cells as text, with whole numbers as bare digits however a spreadsheet shows them."""
    if column.null_count == len(column):
        return [None] * len(column)
    floating = pa.types.is_floating(column.type)
    texts = map(as_text, column.to_pylist()) if floating else clean_text(column).to_pylist()
    return [c if not c or (c.isascii() and c.isalnum()) else _plain(c) for c in texts]


def _plain(cell: str) -> str:
    cell = unicodedata.normalize("NFKC", cell)
    if wrapped := _WRAPPED.fullmatch(cell):
        return "".join(wrapped.groups(""))
    if _GROUPED.fullmatch(cell):
        return re.sub(r"\D", "", cell)
    if (power := _EXPONENT.fullmatch(cell)) and not is_rounded(cell):
        return str(int(Decimal(power[0].replace(",", "."))))
    return cell


def is_rounded(cell: str | None) -> bool:
    """Whether `cell` has lost its last digits, as `2.01100E+10` has."""
    power = _EXPONENT.fullmatch(cell) if cell and "+" in cell else None
    return bool(power and int(power[3]) > max(len(power[2] or ""), 3))


def one_id(cell: str | None, country: str | None, kind: str | None, exported: bool) -> str | None:
    """The first number of a cell, with its office and kind if they have columns of their own."""
    if cell is None or (cell.isalnum() and not (country or kind)):
        return cell
    first = _BETWEEN_NUMBERS.split(cell, maxsplit=1)[0]
    if first != cell and (exported or parse(first)):
        cell = first
    if country and re.fullmatch("[A-Za-z]{2}", country) and not parse(cell):
        if len(cell) >= 5 and parse(country + cell):
            return publication_id(country, cell, kind or "")
    elif kind and (parts := parse(cell)) and not parts[2] and parse(cell + kind):
        return cell + kind
    if exported and re.match("[A-Z]{2}", cell):
        return publication_id("", cell, "")
    return cell


def content_ids(origin: str, texts: Sequence[pa.Array]) -> pa.Array:
    """Ids that follow a row's text wherever it moves. Null for a row without text."""
    rows = zip(*(column.cast(pa.large_binary()).to_pylist() for column in texts), strict=True)
    ids = [
        f"{origin}:{xxhash.xxh3_64_hexdigest(b'|'.join(text or b'' for text in row))}"
        if any(row)
        else None
        for row in rows
    ]
    return pa.array(ids, pa.large_string())


def joined(columns: Sequence[pa.Array], are_codes: bool) -> pa.Array:
    """One list from several columns. A code that only repeats the top of another is left out."""
    if len(columns) == 1:
        return columns[0]
    rows = zip(*(as_lists(column).to_pylist() for column in columns), strict=True)
    lists = [[[item for item in cell or () if item] for cell in row] for row in rows]
    join = _deepest if are_codes else chain.from_iterable
    return pa.array([list(join(row)) for row in lists], pa.list_(pa.string()))


def _deepest(cells: list[list[str]]) -> list[str]:
    written = [(code, canonical(code, "cpc")) for code in chain.from_iterable(cells)]
    above = {cut for _, symbol in written if symbol for cut in path(symbol)[:4] if cut != symbol}
    # With its `/00` written out, a main group is a code in its own right.
    return [
        code for code, symbol in written if "/" in code or (symbol or code.strip()) not in above
    ]
