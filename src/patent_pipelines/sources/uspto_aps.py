"""USPTO grants from 1976 to 2001, in the text of the Automated Patent System ("Green Book").

A line starts with a tag, or continues the line above. A tag alone opens a section, and the same
tag means other things in other sections: `ICL` under a foreign citation is not this patent's.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from patent_pipelines.corpus.identifiers import publication_id
from patent_pipelines.scheme.symbols import from_columns
from patent_pipelines.sources.lines import blocks
from patent_pipelines.sources.members import Member
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.reading import Format, Reading
from patent_pipelines.sources.spelled import restored

Fields = list[tuple[str, str]]
Sections = list[tuple[str, Fields]]

_HEAD = re.compile(rb"(?:.*\n){0,3}\W*PATN\s*\n *[A-Z]{3}  ")
_PATN = re.compile(r"\n[ \t]*PATN[ \t\r]*(?=\n)")
_LAST_PATN = re.compile(rb"(?s).*\n(?=[ \t]*PATN[ \t\r]*\n)")
_FIELD = re.compile(r"^([A-Z][A-Z\d]{2,3})(?!\S)(.*(?:\n(?![A-Z][A-Z\d]{2,3}(?!\S)).*)*)", re.M)
_NUMBER = re.compile(r"(RE|PP|[DHTX])?0*([1-9]\d*)")
_DESCRIPTION = ("GOVT", "PARN", "BSUM", "DRWD", "DETD")
_RULE = re.compile(r"_{4,}")
# From this day a grant is B1 or B2, and the file does not say which.
_FIRST_KIND_B = date(2001, 1, 2)
# The first years use the codes that came before WIPO's ST.3. Later ones add a third character.
_OLD_OFFICES = dict(
    re.findall(r"(\w+)=(\w+)", "DT=DE DL=DD JA=JP UK=GB EN=GB SW=SE OE=AT SF=FI EI=IE PO=PL")
)


def _read(member: Member, _: ReadingOptions) -> Iterator[Reading]:
    line = 1
    for block in blocks(member.stream, _before_last_patent):
        reading, rows = Reading(), []
        header, *patents = _PATN.split("\n" + block.decode("latin-1"))
        start = line + header.count("\n")
        for patent in patents:
            try:
                if row := _patent(_sections(patent)):
                    rows.append(row)
                else:
                    reading.skipped["design"] += 1
            except ValueError as error:
                reading.rejects.append((f"line {start}", str(error)))
            start += patent.count("\n") + 1
        line += block.count(b"\n")
        yield reading.with_rows(rows)


def _before_last_patent(data: bytes) -> int:
    return last.end() if (last := _LAST_PATN.match(data)) else 0


def _sections(patent: str) -> Sections:
    sections: Sections = [("PATN", [])]
    for tag, value in _FIELD.findall(patent):
        if len(tag) == 4 and tag.isalpha():
            sections.append((tag, []))
        if value := value.strip():
            sections[-1][1].append((tag, value))
    return sections


def _patent(sections: Sections) -> dict[str, Any] | None:
    """Its row, or None for a design."""

    def within(*names: str) -> Fields:
        return [field for name, fields in sections if name in names for field in fields]

    front = dict(sections[0][1])
    # The ninth character is a check digit, which can be `&`.
    written = front.get("WKU", "")
    if len(written) != 9 or not (number := _NUMBER.fullmatch(written[:8])):
        raise ValueError(f"WKU is {written[:20]!r}, not a patent number and its check digit")
    if sum(tag == "WKU" for _, fields in sections for tag, _ in fields) > 1:
        raise ValueError(f"{written[:8]} runs into the next patent, whose PATN line is lost")
    if number[1] == "D":
        return None
    day = None
    with suppress(ValueError):
        day = date.fromisoformat(front.get("ISD", ""))
    kind = "A" if not number[1] and day and day < _FIRST_KIND_B else ""
    claims = _claims(within("CLMS", "DCLM"))
    stated = front.get("NCL", "")
    filed = re.fullmatch(r"(\d\d?) (\d{6})\S?", f"{front.get('SRC')} {front.get('APN')}")
    return {
        "id": publication_id("US", (number[1] or "") + number[2], kind),
        "lang": "en",
        "origin": "uspto",
        "date": day,
        "title": _plain(front.get("TTL", "")),
        "abstract": _paragraphs(within("ABST")),
        "claims": "\n".join(claims),
        "description": _paragraphs(within(*_DESCRIPTION)),
        "ipc": [from_columns(value) for tag, value in within("CLAS") if tag == "ICL"],
        "cites": [_cited(name, dict(fields)) for name, fields in sections if name[1:] == "REF"],
        "family": filed and f"US application {filed[1]:0>2}{filed[2]}",
        "n_claims": int(stated) if re.fullmatch(r"[1-9]\d{0,4}", stated) else len(claims) or None,
        "n_inventors": sum(name == "INVT" for name, _ in sections) or None,
    }


def _plain(value: str) -> str:
    return " ".join(restored(" ".join(_RULE.sub("", value).split())).split())


def _paragraphs(fields: Fields) -> str:
    return "\n".join(filter(None, (_plain(value) for _, value in fields)))


def _claims(fields: Fields) -> list[str]:
    """`NUM` opens a claim. Where there is none, a paragraph that starts with a number does."""
    numbered = any(tag == "NUM" for tag, _ in fields)
    claims: list[list[str]] = [[]]
    for tag, value in fields:
        if tag == "NUM" or (not numbered and re.match(r"\d+\. ", value)):
            claims.append([])
        # `STM` is "What is claimed is:", unless a sole claim is written there.
        if tag != "NUM" and (tag != "STM" or len(fields) == 1):
            claims[-1].append(value)
    return list(filter(None, (_plain(" ".join(claim)) for claim in claims)))


def _cited(section: str, fields: dict[str, str]) -> str | None:
    office = "US" if section == "UREF" else fields.get("CNT", "")
    if not office or not (number := fields.get("PNO")):
        return None
    number = re.sub(r"^DES\b", "D", number.upper())
    return publication_id(_OLD_OFFICES.get(office, office[:2]), number, "")


FORMAT = Format("USPTO APS text", lambda member: bool(_HEAD.match(member.head)), _read)
