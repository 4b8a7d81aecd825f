"""What a table is for: documents, the facts of other files' patents, or English-French pairs."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from patent_pipelines.corpus.schema import LISTS, TEXT_FIELDS, clean_splits, clean_text, has_text
from patent_pipelines.errors import InputError
from patent_pipelines.parallel import run_jobs
from patent_pipelines.sources.members import Member
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.reading import FACTS, PAIR_SCHEMA, PAIRS, Format, Reading
from patent_pipelines.sources.tables.corrections import corrected, is_for_review
from patent_pipelines.sources.tables.hupd import is_hupd, read_hupd
from patent_pipelines.sources.tables.loader import is_table, sheets
from patent_pipelines.sources.tables.mapping import Mapping, without_covers
from patent_pipelines.sources.tables.names import Names, key
from patent_pipelines.sources.tables.sheet import Batch

_LISTED = 40


def _read(member: Member, options: ReadingOptions) -> Iterator[Reading]:
    if is_hupd(member):
        yield from read_hupd(member)
        return
    names = Names(options.columns)
    try:
        found = [Mapping(sheet, options) for sheet in sheets(member, names.score)]
        usable = {mapping: read for mapping in found if (read := _reader(mapping))}
        if not usable:
            raise InputError(_unrecognised(found))
        full = without_covers(list(usable), names)
        for mapping in full:
            yield from run_jobs(partial(usable[mapping], mapping), mapping.sheet.batches())
    except pa.ArrowException as error:
        raise InputError(str(error)) from error
    if others := len(found) - len(full):
        yield Reading(skipped=Counter({"sheet without patents": others}))


def _reader(mapping: Mapping) -> Callable[[Mapping, Batch], Reading] | None:
    if mapping.has(*TEXT_FIELDS):
        return _patents
    if mapping.has("en") and mapping.has("fr"):
        return _pairs
    return _patents if mapping.has("id") and mapping.has(*LISTS) else None


def _unrecognised(found: list[Mapping]) -> str:
    header = [name.strip()[:40] for m in found for name in m.sheet.header if name.strip()]
    if not header:
        return "It is empty."
    return (
        "It has no column that is known as a patent's text, nor ids with codes. Its columns are: "
        f"{', '.join(header[:_LISTED])}{', …' * (len(header) > _LISTED)}. Say which is which, as "
        "in ingest.columns.abstract=NAME, ingest.columns.id=NAME and ingest.columns.ipc=NAME."
    )


def _reading(mapping: Mapping, batch: Batch, faults: dict[int, str]) -> Reading:
    lost = sorted(batch.broken + [(batch.numbers[row], why) for row, why in faults.items()])
    rejects = [(mapping.sheet.position(number), why) for number, why in lost]
    return Reading(rejects=rejects, skipped=+Counter({"note in a table": batch.notes}))


def _patents(mapping: Mapping, batch: Batch) -> Reading:
    mapped = mapping.apply(batch)
    rows, wanted = mapped.documents, np.ones(len(batch.cells), bool)
    if is_for_review(mapping.sheet):
        rows, wanted = corrected(batch, rows, mapped.invalid)
    worded, named = has_text(rows, TEXT_FIELDS), has_text(rows, ["id"])
    telling = worded | has_text(rows, [*LISTS, "date", "family"])
    faults = dict.fromkeys(map(int, np.flatnonzero(telling & ~named)), "no id") | mapped.faults
    faults = {row: fault for row, fault in faults.items() if wanted[row]}
    sound = wanted & named & ~np.isin(np.arange(len(rows)), list(faults))
    reading = _reading(mapping, batch, faults)
    reading.invalid = mapped.invalid
    reading.unused = [] if is_for_review(mapping.sheet) else mapping.unused
    reading.documents = rows if (sound & worded).all() else rows.filter(sound & worded)
    if (facts := sound & telling & ~worded).any():
        reading.side[FACTS] = rows.filter(facts)
    reading.skipped += Counter({"row without text or codes": int((sound & ~telling).sum())})
    reading.skipped += Counter({"row without reviewed codes": int((~wanted).sum())})
    return reading


def _pairs(mapping: Mapping, batch: Batch) -> Reading:
    places = {key(name): place for place, name in enumerate(mapping.sheet.header)}
    places |= {name: mapping.places[name][0] for name in ("en", "fr")}
    columns = []
    for name in PAIR_SCHEMA.names:
        place = places.get(key(name))
        column = (
            pa.nulls(len(batch.cells)) if place is None else batch.cells[place].combine_chunks()
        )
        try:
            columns.append((clean_splits if name == "split" else clean_text)(column))
        except ValueError as error:
            raise InputError(f"The column '{name}' cannot be read: {error}") from error
    reading = _reading(mapping, batch, {})
    reading.side[PAIRS] = pa.table(columns, schema=PAIR_SCHEMA)
    return reading


FORMAT = Format("table", lambda member: is_hupd(member) or is_table(member), _read)
