"""The EPO's "EP full-text data for text analytics": a line for each part of each publication.

The columns are country, number, kind, date, language, part and text. Nothing is quoted.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import Any

import pyarrow as pa

from patent_pipelines.corpus.identifiers import publication_id
from patent_pipelines.parallel import batched
from patent_pipelines.sources.lines import BLOCK, numbered_lines
from patent_pipelines.sources.members import Member
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.reading import PAIRS, Format, Reading
from patent_pipelines.sources.trilingual import pairs_of
from patent_pipelines.sources.xml.prose import fragment_text

Lines = list[tuple[int, bytes]]

_START = re.compile(rb"(EP)\t(\d+)\t([A-Z]\d?)\t(\d{4}-\d\d-\d\d)\t([a-z]{0,2})\t([A-Z]{5})\t")
_CLAIM = re.compile(r"<claim[ >].*?</claim>")
# The other parts are a link to the PDF, the search report and amended claims.
_PARTS = {"TITLE": "title", "ABSTR": "abstract", "CLAIM": "claims", "DESCR": "description"}


def _recognises(member: Member) -> bool:
    return any(map(_START.match, member.head.splitlines()[:3]))


def _read(member: Member, _: ReadingOptions) -> Iterator[Reading]:
    lines = (line for line in numbered_lines(member.stream) if line[1].strip())
    publications = (list(own) for _, own in groupby(lines, _publication))
    for batch in batched(publications, lambda own: sum(len(line) for _, line in own), BLOCK):
        reading = Reading()
        rows = [_rows(own, reading) for own in batch]
        if len(pairs := pa.concat_tables(map(pairs_of, rows))):
            reading.side[PAIRS] = pairs.combine_chunks()
        yield reading.with_rows([row for own in rows for row in own])


def _publication(line: tuple[int, bytes]) -> list[bytes]:
    return line[1][:40].split(b"\t")[:4]


def _rows(lines: Lines, reading: Reading) -> list[dict[str, Any]]:
    """One publication's row for each language. What is no text is noted in `reading`."""
    parts: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    shared, rejected = {}, len(reading.rejects)
    for number, line in lines:
        try:
            if not (start := _START.match(line)):
                raise ValueError("not the seven columns of the EP full-text data")
            country, serial, kind, day, lang, part = map(bytes.decode, start.groups())
            shared = {"id": publication_id(country, serial, kind), "date": date.fromisoformat(day)}
            if part in _PARTS and (text := _text(part, line[start.end() :].decode())):
                texts = parts[lang][_PARTS[part]]
                texts += [text] * (text not in texts)
        except ValueError as error:
            reading.rejects.append((f"line {number}", str(error)))
    if not parts and len(reading.rejects) == rejected:
        reading.skipped["no text"] += 1
    rows: list[dict[str, Any]] = [
        shared | {"lang": lang, "origin": "epo"} | {name: "\n".join(own[name]) for name in own}
        for lang, own in parts.items()
    ]
    for row in rows:
        claims = row.get("claims", "").splitlines()
        row |= {"claim_list": claims, "n_claims": len(claims) or None}
    return rows


def _text(part: str, fragment: str) -> str:
    if part == "TITLE" and not re.search(r"</\w+>|/>|&#?\w+;", fragment):
        return " ".join(fragment.split())  # A title need not be markup, and can hold `&` or `<`.
    if part == "CLAIM" and (claims := _CLAIM.findall(fragment)):
        if len(claims) != len(re.findall(r"<claim[ >]", fragment)):
            raise ValueError("a claim is not closed")
        return "\n".join(filter(None, (" ".join(fragment_text(one).split()) for one in claims)))
    return fragment_text(fragment).strip()


FORMAT = Format("EP full-text data for text analytics", _recognises, _read)
