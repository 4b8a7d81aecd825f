"""A map from an office's XML to the corpus, and the one reading of all such maps."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property, partial
from typing import Any

import pyarrow as pa
from lxml import etree

from patent_pipelines.corpus.identifiers import canonical_id, publication_id
from patent_pipelines.scheme.symbols import from_columns
from patent_pipelines.sources.members import Member
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.reading import FACTS, PAIRS, Format, Reading
from patent_pipelines.sources.trilingual import pairs_of
from patent_pipelines.sources.xml.engine import read_records, root_name
from patent_pipelines.sources.xml.markup import Markup

Row = dict[str, Any]

# What each layout calls the parts of a number and of a symbol.
_PARTS = {
    **dict.fromkeys(["CTRY", "IPOfficeCode"], "country"),
    **dict.fromkeys(["DNUM", "B110", "PatentNumber", "PublicationNumber"], "doc-number"),
    **dict.fromkeys(["KIND", "B130", "kind-code", "PatentDocumentKindCode"], "kind"),
    "CPCSection": "section",
    "Class": "class",
    "Subclass": "subclass",
    "MainGroup": "main-group",
    "Subgroup": "subgroup",
    "SymbolPositionCode": "symbol-position",
    "classification-symbol": "text",
}
_FIRST_IN_ST8 = re.compile(r"\d{8}\s*[ACS]?F")
_compiled = cache(partial(etree.XPath, smart_strings=False))


@dataclass(frozen=True)
class Layout:
    """XPaths from a record. Of a tuple of them, the first that finds anything counts.

    `number`, `cites`, `cpc` and `ipc` find elements that hold their parts as children or attributes
    or are their own text. A text's language is its `language`, or else the record's `lang`.
    `skips` says by kind what is rightly no patent text.
    """

    name: str
    origin: str
    roots: str
    markup: Markup
    number: tuple[str, ...]
    country: str = ""
    date: str = "''"
    lang: str = "@lang"
    language: str = "@lang"
    texts: Mapping[str, str] = field(default_factory=dict)
    cpc: tuple[str, ...] = ()
    ipc: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()
    family: tuple[str, str] = ("", "''")
    claims: str = "''"
    inventors: tuple[str, ...] = ()
    skips: Mapping[str, str] = field(default_factory=dict)
    parallel: bool = False
    """Whether its languages translate one another."""

    def as_format(self) -> Format:
        return Format(self.name, lambda member: root_name(member) in self.roots.split(), self._read)

    def _read(self, member: Member, _: ReadingOptions) -> Iterator[Reading]:
        return read_records(member, self.markup, self._rows, self._gather)

    def _rows(self, record: etree._Element) -> list[Row] | str:
        """A row for each language, or the kind of what is skipped."""
        if record.tag not in self.markup.records.split():
            raise ValueError(f"<{record.tag}> is not a kind of document in {self.name}")
        if skip := next((k for k, path in self.skips.items() if _find(record, path)), None):
            return skip
        numbers = filter(None, map(self._number, _first(record, self.number)))
        if (number := next(numbers, None)) is None:
            raise ValueError("it has no publication number")
        prefix, family = self.family[0], _value(record, self.family[1])
        languages = self._texts(record)
        claims = [len(texts.get("claim_list", ())) for texts in languages.values()]
        stated = _value(record, self.claims)
        shared = {
            "id": number,
            "origin": self.origin,
            "date": _date(_value(record, self.date)),
            "cpc": _symbols(_first(record, self.cpc)),
            "ipc": _symbols(_first(record, self.ipc)),
            "cites": list(filter(None, map(self._number, _first(record, self.cites)))),
            "family": prefix + family if family else None,
            "n_claims": max(claims, default=0) or (int(stated) if stated.isdecimal() else None),
            "n_inventors": len(_first(record, self.inventors)) or None,
        }
        return [shared | texts | {"lang": lang} for lang, texts in languages.items()] or [shared]

    def _texts(self, record: etree._Element) -> dict[str | None, Row]:
        """Where a text comes twice in one language, the first counts."""
        main, languages = _value(record, self.lang), dict[str | None, Row]()
        for name, path in self.texts.items():
            for element in _find(record, path):
                if pieces := list(filter(None, map(_utf8, element.iter(self._prose)))):
                    lang = (_value(element, self.language) or main).lower()
                    # DOCDB's "ol" is the original language, whichever that is.
                    texts = languages.setdefault(None if lang in ("", "ol", "xx") else lang, {})
                    texts.setdefault(name, b"\n".join(pieces))
                    if name == "claims":
                        texts.setdefault("claim_list", pieces)
        return languages

    def _number(self, element: etree._Element) -> str | None:
        if (
            element.tag == "patcit"
        ):  # As prose: lines of country, number, and perhaps kind and date.
            country, number, kind = [*(element.text or "").split("\n"), "", ""][:3]
            return publication_id(country, number, kind * (not kind.isdigit())) if number else None
        parts = _parts(element)
        if not (number := parts.get("doc-number")):
            parts = {**element.attrib}
            if not (number := parts.get("doc-number")):
                return canonical_id((element.text or "").strip())
        return publication_id(parts.get("country") or self.country, number, parts.get("kind", ""))

    def _gather(self, records: list[list[Row] | str]) -> Reading:
        read = [rows for rows in records if not isinstance(rows, str)]
        reading = Reading(skipped=Counter(kind for kind in records if isinstance(kind, str)))
        if facts := [rows[0] for rows in read if "lang" not in rows[0]]:
            reading.side[FACTS] = Reading(invalid=reading.invalid).with_rows(facts).documents
        if self.parallel and read:
            reading.side[PAIRS] = pa.concat_tables(map(pairs_of, read))
        rows = [row for rows in read for row in rows if "lang" in row]
        if len(records) == 1:  # One of many one-patent files, which are conformed together.
            reading.rows = rows
            return reading
        return reading.with_rows(rows)

    @cached_property
    def _prose(self) -> list[str]:
        return self.markup.prose.split()


def _find(element: etree._Element, path: str) -> Any:
    return _compiled(path)(element)


def _first(element: etree._Element, paths: tuple[str, ...]) -> list[etree._Element]:
    return next(filter(None, (_find(element, path) for path in paths)), [])


def _value(element: etree._Element, path: str) -> str:
    return _find(element, f"normalize-space({path})")


def _utf8(element: etree._Element) -> bytes:
    """Long texts go from lxml to Arrow without becoming Python strings."""
    return etree.tostring(element, method="text", encoding="UTF-8", with_tail=False)


def _parts(element: etree._Element) -> dict[str, str]:
    return {_PARTS.get(tag := child.tag, tag): (child.text or "").strip() for child in element}


def _date(text: str) -> date | None:
    """An unknown month or day is printed as zeros, and read as the first."""
    digits = text.replace("-", "")
    if not digits.strip("0"):
        return None
    try:
        return date(int(digits[:4]), int(digits[4:6] or 0) or 1, int(digits[6:] or 0) or 1)
    except ValueError:
        raise ValueError(f"its date, {text}, is no date") from None


def _symbols(elements: list[etree._Element]) -> list[str]:
    """The symbol in first position, then the others in the order of the file."""
    first, others = list[str](), list[str]()
    for element in elements:
        parts = _parts(element)
        if "section" in parts:
            subclass = "".join(parts.get(name, "") for name in ("section", "class", "subclass"))
            group = f"{parts.get('main-group', '')}/{parts.get('subgroup', '')}"
            symbol = subclass + group.strip("/")
        else:
            symbol = parts.get("text") or from_columns(element.text or "")
        leads = parts.get("symbol-position") == "F" or _FIRST_IN_ST8.search(symbol)
        (first if leads else others).append(symbol)
    return first + others
