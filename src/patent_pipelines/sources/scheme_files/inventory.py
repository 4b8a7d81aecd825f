"""WIPO's inventory of every IPC symbol ever used: `symbol;created;expired`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import partial

import pyarrow as pa

from patent_pipelines.scheme.lifetimes import INVENTORY
from patent_pipelines.sources.members import Member
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.reading import LIFETIMES, Format, Reading
from patent_pipelines.sources.scheme_files.entries import content, lines, starts_like, symbol_of

_LINE = re.compile(rb"[A-H]\d\d[A-Z](?:\d{10})?;\d{8};(?:\d{8}|-)\s*$")


def lifetimes(records: Iterable[tuple[str, Sequence[str | None]]]) -> Reading:
    """`records` are (position, (symbol, created, expired))."""
    rows, rejects = [], []
    for position, record in records:
        try:
            symbol, created, expired = record
            values = symbol_of(symbol or "", "ipc"), _day(created), _day(expired)
            rows.append(dict(zip(INVENTORY.names, values, strict=True)))
        except ValueError:
            rejects.append((position, "It is not an IPC symbol and two dates."))
    return Reading(side={LIFETIMES: pa.Table.from_pylist(rows, INVENTORY)}, rejects=rejects)


def _day(text: str | None) -> date | None:
    text = (text or "").strip("- ")
    return date.fromisoformat(text[:10]) if text else None


def _read(member: Member, options: ReadingOptions) -> Iterator[Reading]:
    yield lifetimes((at, line.decode("latin-1").split(";")) for at, line in lines(content(member)))


IPC_INVENTORY = Format("IPC symbol inventory", partial(starts_like, _LINE), _read)
