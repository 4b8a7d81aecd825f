"""Sheets that `classify` wrote, and in which a person has filled in the right codes."""

from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.corpus.schema import SCHEMA, conform
from patent_pipelines.errors import InputError
from patent_pipelines.scheme.symbols import SYSTEMS
from patent_pipelines.sources.members import DAMAGE, members
from patent_pipelines.sources.tables.cells import plain, without
from patent_pipelines.sources.tables.loader import is_table, sheets
from patent_pipelines.sources.tables.names import REVIEWED, Names, key
from patent_pipelines.sources.tables.sheet import Batch, Sheet

ORIGIN = "reviewed"


def is_for_review(sheet: Sheet) -> bool:
    return key(REVIEWED) in map(key, sheet.header)


def corrected(
    batch: Batch, documents: pa.Table, invalid: Counter[str]
) -> tuple[pa.Table, np.ndarray]:
    """`documents` with the reviewed codes as their only ones, and which rows have any.

    A row's `scheme_edition` says which system they are of. Without it, they serve both.
    """
    codes, edition = (
        _column(batch, REVIEWED),
        pa.array(plain(_column(batch, "scheme_edition")), pa.string()),
    )
    given = {
        system: pc.if_else(
            pc.starts_with(edition, system, ignore_case=True).fill_null(True), codes, None
        )
        for system in SYSTEMS
    }
    read = conform(pa.table(given), invalid, ingesting=True)
    columns = {name: (read if name in SYSTEMS else documents)[name] for name in SCHEMA.names}
    columns["origin"] = pa.repeat(ORIGIN, len(documents))
    filled = np.any([read[system].is_valid().to_numpy() for system in SYSTEMS], axis=0)
    return pa.table(columns, SCHEMA), filled


def holds_corrections(path: Path) -> bool:
    with TemporaryDirectory() as scratch, suppress(InputError, pa.ArrowException, *DAMAGE):
        return any(
            any(plain(_column(batch, REVIEWED)))
            for member in members(path, Path(scratch))
            if is_table(member)
            for sheet in filter(is_for_review, sheets(member, Names({}).score))
            for batch in sheet.batches()
        )
    return False


def _column(batch: Batch, name: str) -> pa.Array:
    """The last of that name: a sheet that is classified again has `new_scheme_edition`."""
    places = [n for n, own in enumerate(batch.cells.column_names) if key(own).endswith(key(name))]
    return (
        without(batch.cells[places[-1]].combine_chunks()) if places else pa.nulls(len(batch.cells))
    )
