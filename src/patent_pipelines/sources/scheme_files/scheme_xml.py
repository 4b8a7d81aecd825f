"""The CPC's and the IPC's XML, in which each entry lies within its parent."""

import html
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from lxml import etree
from lxml.etree import _Element as Element

from patent_pipelines.errors import InputError
from patent_pipelines.scheme.symbols import System
from patent_pipelines.sources.members import Member
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.reading import Format, Reading
from patent_pipelines.sources.scheme_files.entries import (
    Entries,
    content,
    edition_in,
    place,
    symbol_of,
)
from patent_pipelines.sources.xml.engine import root_name

_OFFLINE = {"resolve_entities": False, "no_network": True, "load_dtd": False}
_EDITION = ("edition", "publication-date", "displayMode")

_BRACKETS = ("(", ")")
_AROUND = {
    "title-part": ("", ""),
    "titlePart": ("", ""),
    "reference": _BRACKETS,
    "explanation": _BRACKETS,
    "entryReference": _BRACKETS,
    "CPC-specific-text": ("{", "}"),
}
"""What goes round a run of these elements. Within the run, semicolons part them."""
_SIGNS = {
    "nbsp": " ",
    "br": " ",
    "emdash": "—",
    "dbond": "=",
    "tbond": "≡",
    "llinkt": ">",
    "rlinkt": "<",
    "img": " [IMAGE] ",
    "media": " [IMAGE] ",
}
_LOOSE_SPACE = re.compile(r"(?<=[({])\s+|\s+(?=[)};,])")
_SECTION_PREFIX = re.compile(r"^\s*SECTION\s+[A-H]\s*[-–—]")


def _name(element: Element | None) -> str:
    return "" if element is None else str(element.tag).rpartition("}")[2]


def _words(element: Element) -> str:
    if element.tag is etree.Entity:
        return html.unescape(element.text)
    name = _name(element)
    if name in ("sref", "mref"):
        return " " + "-".join(filter(None, map(element.get, ("ref", "endRef"))))
    inner = (element.text or "") + "".join(_words(part) + (part.tail or "") for part in element)
    if name not in _AROUND:
        return _SIGNS.get(name, inner)
    opening, closing = _AROUND[name]
    before = "; " if _name(element.getprevious()) == name else f" {opening}"
    return before + inner + ("" if _name(element.getnext()) == name else f"{closing} ")


def _title(element: Element | None) -> str:
    words = "" if element is None else _words(element)
    return _SECTION_PREFIX.sub("", _LOOSE_SPACE.sub("", words))


@dataclass(frozen=True)
class _Layout:
    """`rank` is the attribute that tells a main group, and the `headings` that are no symbols."""

    system: System
    roots: Collection[str]
    entry: str
    symbol: Callable[[Element], str | None]
    title: str
    rank: str
    main_group: str
    headings: Collection[str]

    def recognises(self, member: Member) -> bool:
        return root_name(member) in self.roots

    def read(self, member: Member, options: ReadingOptions) -> Iterator[Reading]:
        parser = etree.XMLParser(remove_comments=True, remove_pis=True, **_OFFLINE)
        try:
            root = etree.fromstring(content(member), parser)
        except etree.XMLSyntaxError as error:
            raise InputError(f"Its XML is damaged ({error.msg}). Download it again.") from error
        entries = Entries(self.system)
        self._visit(root, None, "en", edition_in(member.name), entries)
        yield entries.reading()

    def _visit(
        self, element: Element, above: str | None, lang: str, edition: str | None, entries: Entries
    ) -> None:
        lang = element.get("lang", lang).lower()
        if _name(element) != self.entry:  # An entry's own `edition` is the one that revised it.
            stated = next(filter(None, map(element.get, _EDITION)), "")
            edition = edition_in(stated.partition(";")[0]) or edition
        elif (rank := element.get(self.rank)) not in self.headings:
            try:
                symbol = symbol_of(self.symbol(element) or "", self.system)
                parent, level = place(symbol, above, rank == self.main_group)
                entries.add(symbol, parent, level, _title(element.find(self.title)), lang, edition)
                above = symbol
            except ValueError as error:
                entries.rejects.append((f"line {element.sourceline}", str(error)))
                above = None
        within = f"{{*}}{self.entry}" if _name(element) == self.entry else "*"
        for child in element.iterchildren(within):
            self._visit(child, above, lang, edition, entries)


_CPC = _Layout(
    system="cpc",
    roots={"class-scheme"},
    entry="classification-item",
    symbol=lambda entry: entry.findtext("{*}classification-symbol"),
    title="{*}class-title",
    rank="level",
    main_group="7",
    headings={"3", "6"},
)
_IPC = _Layout(
    system="ipc",
    roots={"IPCScheme", "ipcEntries", "revisionPeriods"},
    entry="ipcEntry",
    symbol=lambda entry: entry.get("symbol"),
    title="{*}textBody/{*}title",
    rank="kind",
    main_group="m",
    headings=set("tgnidl"),  # Subsections, guidance, notes, indexes, deleted entries and links.
)
CPC_XML = Format("CPC scheme XML", _CPC.recognises, _CPC.read)
IPC_XML = Format("IPC scheme XML", _IPC.recognises, _IPC.read)
