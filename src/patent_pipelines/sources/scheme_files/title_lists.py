"""The title lists: a symbol and its title on each line, and in the CPC's a dot level between."""

import re
from collections.abc import Iterator
from functools import partial

from patent_pipelines.sources.members import Member
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.reading import Format, Reading
from patent_pipelines.sources.scheme_files.entries import (
    Entries,
    content,
    edition_in,
    lines,
    place,
    starts_like,
    symbol_of,
)

_CPC_LINE = re.compile(rb"([A-HY](?:\d\d(?:[A-Z](?:\d{1,4}/\d{2,6})?)?)?)\t(\d{0,2})\t(.*)")
_IPC_LINE = re.compile(rb"([A-H](?:\d\d(?:[A-Z](?:\d{10})?)?)?)\t([^\t]+)\s*$")
_LANGUAGE = re.compile(r"(?<![a-z])([a-z]{2})_ipc_")


def _fields(pattern: re.Pattern[bytes], line: bytes) -> list[str]:
    if not (match := pattern.match(line)):
        raise ValueError("It is not a symbol and its title, with tabs between the columns.")
    return [field.decode() for field in match.groups()]


def _read_cpc(member: Member, options: ReadingOptions) -> Iterator[Reading]:
    entries, edition = Entries("cpc"), edition_in(member.name)
    above: list[str] = []  # The latest group at each dot level.
    for position, line in lines(content(member)):
        try:
            written, dots, title = _fields(_CPC_LINE, line)
            symbol, depth = symbol_of(written, "cpc"), int(dots or 0)
            parent = above[depth - 1] if 0 < depth <= len(above) else None
            entries.add(symbol, *place(symbol, parent, dots == "0"), title, "en", edition)
            above[depth:] = [symbol] if dots else []
        except ValueError as error:
            entries.rejects.append((position, str(error)))
            above.clear()  # Its level is unknown, so any subgroup that follows could be its own.
    yield entries.reading()


def _read_ipc(member: Member, options: ReadingOptions) -> Iterator[Reading]:
    entries, edition = Entries("ipc"), edition_in(member.name)
    *_, lang = None, *_LANGUAGE.findall(member.name.lower())
    for position, line in lines(content(member)):
        try:
            written, title = _fields(_IPC_LINE, line)
            entries.add(symbol_of(written, "ipc"), None, None, title, lang, edition)
        except ValueError as error:
            entries.rejects.append((position, str(error)))
    yield entries.reading()


CPC_TITLE_LIST = Format("CPC title list", partial(starts_like, _CPC_LINE), _read_cpc)
IPC_TITLE_LIST = Format("IPC title list", partial(starts_like, _IPC_LINE), _read_ipc)
