"""What the scheme readers share: lines in, and rows out."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from patent_pipelines.errors import InputError
from patent_pipelines.scheme.published import ROWS
from patent_pipelines.scheme.symbols import System, canonical
from patent_pipelines.sources.members import LARGEST_DOCUMENT, Member
from patent_pipelines.sources.reading import SCHEMES, Reading

_UPPER_LEVELS = {1: "section", 3: "class", 4: "subclass"}
_SECTION_OR_CLASS = re.compile(r"[A-HY](?:\d\d)?")
_WIPO_SYMBOL = re.compile(r"[A-H]\d\d[A-Z]\d{10}(?!\d)")
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[-.]?(0[1-9]|1[0-2])(?:-?\d\d)?(?!\d)")


def content(member: Member) -> bytes:
    """All of a scheme file. The largest real ones have about 20 MB."""
    whole = member.stream.read(LARGEST_DOCUMENT + 1)
    if len(whole) > LARGEST_DOCUMENT:
        raise InputError(f"It is over {LARGEST_DOCUMENT >> 20} MB, which no scheme file is.")
    return whole


def lines(text: bytes) -> Iterator[tuple[str, bytes]]:
    """The position and the bytes of each line that is not blank."""
    for number, line in enumerate(text.removeprefix(codecs.BOM_UTF8).splitlines(), 1):
        if line.strip():
            yield f"line {number}", line


def starts_like(pattern: re.Pattern[bytes], member: Member) -> bool:
    """Whether the first two lines match."""
    first = [line for _, line in lines(member.head[:4096])][:2]
    return bool(first) and all(map(pattern.match, first))


def edition_in(text: str) -> str | None:
    """The last date in `text`, as in `2025.05`."""
    return ".".join(dates[-1]) if (dates := _DATE.findall(text)) else None


def symbol_of(text: str, system: System) -> str:
    """The canonical form of a symbol at any level."""
    text = text.strip()
    if symbol := text if _SECTION_OR_CLASS.fullmatch(text) else canonical(text, system):
        return symbol
    raise ValueError(f"{text[:40]!r} is no symbol of the {system.upper()}.")


def place(symbol: str, above: str | None, is_main_group: bool) -> tuple[str | None, str]:
    """(parent, level). Down to main groups, a symbol spells out its parent."""
    if level := _UPPER_LEVELS.get(len(symbol)):
        return {1: None, 3: symbol[:1], 4: symbol[:3]}[len(symbol)], level
    if is_main_group:
        return symbol[:4], "main_group"
    if above is None or "/" not in above:
        raise ValueError(f"The group above {symbol} is missing or damaged.")
    return above, "subgroup"


@dataclass
class Entries:
    """The rows of one file. A later entry replaces a heading that has the same symbol."""

    system: System
    rejects: list[tuple[str, str]] = field(default_factory=list)
    _rows: dict[tuple[str | None, ...], tuple[str | None, ...]] = field(default_factory=dict)

    def add(
        self,
        symbol: str,
        parent: str | None,
        level: str | None,
        title: str | None,
        lang: str | None,
        edition: str | None,
    ) -> None:
        title = " ".join((title or "").split())
        if self.system == "ipc":
            title = _WIPO_SYMBOL.sub(lambda found: canonical(found[0], "ipc") or found[0], title)
        row = (self.system, symbol, parent, level, title or None, lang, edition)
        self._rows[symbol, lang, edition] = row

    def reading(self) -> Reading:
        columns = list(zip(*self._rows.values(), strict=True)) or [()] * len(ROWS)
        return Reading(side={SCHEMES: pa.table(columns, schema=ROWS)}, rejects=self.rejects)
