"""HUPD's JSON. An archive holds thousands of small files, so they bypass the loader."""

import io
import re
from collections.abc import Iterator
from typing import Any

from patent_pipelines.parallel import batched
from patent_pipelines.sources.members import Member
from patent_pipelines.sources.reading import Reading
from patent_pipelines.sources.tables.dates import readings
from patent_pipelines.sources.tables.records import Record, records

_START = re.compile(rb"(\xef\xbb\xbf)?[\s\[]*\{")
_MARKS = re.compile(rb'"(main_(cpc|ipcr)_label|ipcr_labels)"\s*:')
_ROWS = 100


def is_hupd(member: Member) -> bool:
    head = member.head
    return bool(_START.match(head) and b'"application_number"' in head and _MARKS.search(head))


def read_hupd(member: Member) -> Iterator[Reading]:
    text = io.TextIOWrapper(member.stream, "utf-8-sig", "replace")
    for chunk in batched(records(text, len), lambda _: 1, _ROWS):
        reading = Reading()
        for number, record in chunk:
            try:
                if isinstance(record, str):
                    raise ValueError(record)
                reading.rows.append(_row(record))
            except (ValueError, TypeError) as error:
                reading.rejects.append((f"record {number}", str(error)))
        yield reading


def _row(record: Record) -> dict[str, Any]:
    def text(name: str) -> str:
        value = record.get(name)
        return str(value).strip() if value and value == value and value != "None" else ""

    def codes(system: str) -> list[str]:
        others = record.get(f"{system}_labels") or []
        return [
            text(f"main_{system}_label"),
            *map(str, [others] if isinstance(others, str) else others),
        ]

    application = text("application_number")
    family = f"US application {application:0>8}" if application else None
    publication = re.sub(r"-\d{8}$", "", text("publication_number"))
    if not (publication or family):
        raise ValueError("no id")
    return {
        "id": publication or family,
        "lang": "en",
        "origin": "hupd",
        "date": readings(text("date_published")).dmy or readings(text("filing_date")).dmy,
        "title": text("title"),
        "abstract": text("abstract"),
        "claims": text("claims"),
        "description": text("full_description") or f"{text('background')}\n{text('summary')}",
        "cpc": codes("cpc"),
        "ipc": codes("ipcr"),
        "family": family,
    }
