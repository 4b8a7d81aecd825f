"""Patents from PatentsView's tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from patent_pipelines.corpus.identifiers import publication_id
from patent_pipelines.corpus.schema import TEXT_FIELDS
from patent_pipelines.errors import InputError
from patent_pipelines.parallel import batched
from patent_pipelines.sources.lines import BLOCK
from patent_pipelines.sources.patentsview.cells import Cell, choose, database, sorted_cells
from patent_pipelines.sources.patentsview.fields import TEXT_TABLES
from patent_pipelines.sources.patentsview.tables import PREFIX
from patent_pipelines.sources.reading import FACTS, Reading
from patent_pipelines.sources.spelled import restored

Fields = defaultdict[str, list[str]]
_FIRST_XML = date(2002, 1, 1)
_APPLICATION = re.compile(r"(?:\d{4}/)?(\d\d)/?(\d{6})")


def join(
    tables: dict[str, list[Path]], first_date: date | None, last_date: date | None, scratch: Path
) -> Iterator[Reading]:
    """The patents between two dates, with the codes of those that they cite as facts.

    `tables` gives the parquet files of each kind of side table that `FORMAT` yields. Where two
    files hold the same row, the later one counts.
    """
    texts = [name for name in TEXT_TABLES if tables.get(PREFIX + name)]
    if texts and not tables.get(PREFIX + "g_patent"):
        raise InputError(
            f"PatentsView's {' and '.join(texts)} cannot be read without the patents' dates and "
            "types. Add g_patent.tsv.zip, or pg_published_application.tsv.zip for applications."
        )
    with database(tables, scratch) as db:
        yield Reading(skipped=choose(db, first_date, last_date))
        by_patent = groupby(sorted_cells(db, scratch), itemgetter(0))
        patents = ((number, _fields(cells)) for number, cells in by_patent)
        yield from map(_reading, batched(patents, _size, 2 * BLOCK))


def _fields(cells: Iterable[Cell]) -> Fields:
    """Each field's values in sequence. A row that is given twice counts once."""
    fields: Fields = defaultdict(list)
    place, newest = None, None
    for _, field, sequence, file, value in cells:
        if place != (field, sequence):
            place, newest = (field, sequence), file
        elif file != newest or value == fields[field][-1]:
            continue
        fields[field].append(value)
    return fields


def _size(patent: tuple[str, Fields]) -> int:
    """Roughly the bytes that Python needs for it."""
    return 1000 + sum(sum(map(len, values)) + 60 * len(values) for values in patent[1].values())


def _reading(patents: list[tuple[str, Fields]]) -> Reading:
    reading, documents, facts = Reading(), [], []
    for number, fields in patents:
        try:
            row = _row(number, fields)
        except ValueError as error:
            reading.rejects.append((f"patent {number}", str(error)))
            continue
        if any(row[name] for name in TEXT_FIELDS):
            documents.append(row | {"lang": "en"})
        elif any(row[name] for name in ("cpc", "ipc", "cites", "family", "n_inventors")):
            facts.append(row)
    if facts:
        reading.side[FACTS] = reading.with_rows(facts).documents
    return reading.with_rows(documents)


def _row(number: str, fields: Fields) -> dict[str, Any]:
    def first(*names: str) -> str:
        return next((fields[name][0] for name in names if fields[name]), "")

    day = date.fromisoformat(first("date")[:10]) if fields["date"] else None

    def text(lines: Iterable[str]) -> str:
        lines = map(restored, lines) if day and day < _FIRST_XML else lines
        return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))

    application = _APPLICATION.fullmatch(first("application", "own_application"))
    stated_claims = re.fullmatch(r"(\d{1,6})(?:\.0)?", first("n_claims"))
    cited = fields["cited_grants"] + fields["cited_applications"] + fields["cited_abroad"]
    return {
        "id": publication_id("US", number, first("kind")),
        "origin": "patentsview",
        "date": day,
        "title": text([first("title")]),
        "abstract": text(first("abstract", "old_abstract").splitlines()),
        "claims": text(fields["claims"]),
        "description": text("\n".join(fields["summary"] + fields["detail"]).splitlines()),
        "cpc": fields["cpc"] or fields["cpc_at_issue"],
        "ipc": fields["ipc"],
        "cites": cited,
        "family": application and f"US application {application[1]}{application[2]}",
        "n_claims": (int(stated_claims[1]) if stated_claims else len(fields["claims"])) or None,
        "n_inventors": len(fields["inventors"]) or None,
    }
