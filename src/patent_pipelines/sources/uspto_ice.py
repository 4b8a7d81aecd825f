"""USPTO grants and applications from 2005 on (ICE XML, versions 4.0 to 4.7).

Every path starts at the bibliographic data and is direct: the same element names recur under the
citations and the field of search, where they are not this document's.
"""

from datetime import date
from typing import Any

from lxml import etree

from patent_pipelines.corpus.identifiers import publication_id
from patent_pipelines.scheme.symbols import from_columns
from patent_pipelines.sources.xml import RootReaders, text_of

_BLOCKS = ("p", "heading", "claim", "claim-text", "li", "entry", "br", "dt", "dd")
_CITED = "references-cited/citation/patcit/* | us-references-cited/us-citation/patcit/*"
_INVENTORS = (
    "(parties | us-parties)/inventors/*",
    "(parties/applicants | us-parties/us-applicants)/*[@app-type = 'applicant-inventor']",
)


def read_patent(root: etree._Element) -> dict[str, Any] | str:
    front = next(
        root.iterchildren("us-bibliographic-data-grant", "us-bibliographic-data-application"), None
    )
    published = None if front is None else front.find("publication-reference/document-id")
    if front is None or published is None or not _value(published, "doc-number"):
        raise ValueError("no publication number")
    if front.find("application-reference[@appl-type='design']") is not None:
        return "design"
    # An application and its grant share the application number, and most of their text.
    application = _value(front, "application-reference/document-id/doc-number")
    day = _value(published, "date")
    return {
        "id": _id(published),
        "lang": root.get("lang", "en"),
        "origin": "uspto",
        "date": date.fromisoformat(day) if day else None,
        "title": text_of(front.find("invention-title"), ["br"]),
        **{
            name: text_of(root.find(name), _BLOCKS)
            for name in ("abstract", "claims", "description")
        },
        "cpc": _symbols(
            front.xpath(
                "classifications-cpc/*[self::main-cpc or self::further-cpc]//classification-cpc"
            )
        ),
        "ipc": _symbols(front.findall("classifications-ipcr/classification-ipcr"))
        or _old_ipc(front),
        "cites": [_id(cited) for cited in front.xpath(_CITED) if _value(cited, "doc-number")],
        "family": f"US application {application}" if application else None,
        "n_claims": len(root.findall("claims/claim"))
        or int(_value(front, "number-of-claims") or 0)
        or None,
        "n_inventors": max(len(front.xpath(path)) for path in _INVENTORS) or None,
    }


def _value(element: etree._Element, path: str) -> str:
    return (element.findtext(path) or "").strip()


def _id(document: etree._Element) -> str:
    return publication_id(*(_value(document, name) for name in ("country", "doc-number", "kind")))


def _symbols(elements: list[etree._Element]) -> list[str]:
    """The symbol in first position, then the others in the order of the file."""
    symbols = []
    for element in sorted(elements, key=lambda element: _value(element, "symbol-position") != "F"):
        subclass = "".join(_value(element, name) for name in ("section", "class", "subclass"))
        group = "/".join(_value(element, name) for name in ("main-group", "subgroup"))
        symbols.append(subclass + group.strip("/"))
    return symbols


def _old_ipc(front: etree._Element) -> list[str]:
    found = front.xpath(
        "classification-ipc/*[self::main-classification or self::further-classification]"
    )
    return [from_columns(element.text or "") for element in found]


READERS: RootReaders = {
    "us-patent-grant": read_patent,
    "us-patent-application": read_patent,
    "sequence-cwu": lambda _: "sequence listing",
}
