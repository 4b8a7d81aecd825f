"""A scheme, or the lifetimes of its symbols, as a parquet table."""

from collections.abc import Collection, Iterator
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from patent_pipelines.errors import InputError
from patent_pipelines.scheme.lifetimes import INVENTORY
from patent_pipelines.scheme.published import COLUMNS, ROW_LEVELS
from patent_pipelines.scheme.symbols import SYSTEMS, System
from patent_pipelines.sources.members import Member
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.reading import Format, Reading
from patent_pipelines.sources.scheme_files.entries import Entries, edition_in, symbol_of
from patent_pipelines.sources.scheme_files.inventory import lifetimes


def _has_columns(names: Collection[str], member: Member) -> bool:
    if not member.head.startswith(b"PAR1"):
        return False
    try:
        return set(names) <= set(pq.read_schema(member.local()).names)
    except (pa.ArrowException, OSError):
        return False  # The reader of corpus tables reports a damaged file.


def _as_text(member: Member, names: Collection[str]) -> pa.Table:
    try:
        table = pq.ParquetFile(member.local()).read()
        return pa.table({n: table[n].cast(pa.string()) for n in names if n in table.column_names})
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Its columns cannot be read as text: {error}") from error


def _records(table: pa.Table) -> Iterator[tuple[str, tuple[str | None, ...]]]:
    for number, record in enumerate(zip(*table.to_pydict().values(), strict=True), 1):
        yield f"row {number}", record


def _system(table: pa.Table) -> System:
    if "system" not in table.column_names:  # Only the CPC has section Y and groups from 2000.
        only_cpc = pc.match_substring_regex(table["symbol"], r"^Y|[A-Z] ?2\d{3}/")
        return "cpc" if pc.any(only_cpc).as_py() else "ipc"
    named = pc.unique(pc.utf8_lower(table["system"])).to_pylist()
    if len(named) != 1 or named[0] not in SYSTEMS:
        raise InputError("Its column 'system' must say 'cpc' in every row, or 'ipc' in every row.")
    return named[0]


def _read_scheme(member: Member, options: ReadingOptions) -> Iterator[Reading]:
    table = _as_text(member, [*COLUMNS, "system"])
    entries = Entries(system := _system(table))
    editions = {e: edition_in(e or "") or e for e in pc.unique(table["edition"]).to_pylist()}
    for position, (symbol, parent, level, title, lang, edition) in _records(table.select(COLUMNS)):
        try:
            level = "main_group" if level == "group" else level
            if level not in ROW_LEVELS:
                raise ValueError(f"Its level is {level!r}, not one of {', '.join(ROW_LEVELS)}.")
            parent = symbol_of(parent, system) if parent else None
            symbol = symbol_of(symbol or "", system)
            entries.add(symbol, parent, level, title, lang and lang.lower(), editions[edition])
        except ValueError as error:
            entries.rejects.append((position, str(error)))
    yield entries.reading()


def _read_lifetimes(member: Member, options: ReadingOptions) -> Iterator[Reading]:
    yield lifetimes(_records(_as_text(member, INVENTORY.names)))


SCHEME_TABLE = Format("scheme table", partial(_has_columns, COLUMNS), _read_scheme)
LIFETIMES_TABLE = Format("lifetimes table", partial(_has_columns, INVENTORY.names), _read_lifetimes)
