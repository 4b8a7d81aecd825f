"""The corpus table, as parquet."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from patent_pipelines.corpus.schema import conform
from patent_pipelines.errors import InputError
from patent_pipelines.parallel import run_jobs
from patent_pipelines.sources.reading import Reading

_ROWS = 512


def is_parquet(head: bytes) -> bool:
    return head.startswith(b"PAR1")


def read_parquet(path: Path) -> Iterator[Reading]:
    file = pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
    names = file.schema_arrow.names
    if "id" not in (name.strip().lower() for name in names):
        raise InputError(f"It has no 'id' column. Its columns are: {', '.join(names)}.")
    return run_jobs(_read_batch, enumerate(file.iter_batches(_ROWS)))


def _read_batch(job: tuple[int, pa.RecordBatch]) -> Reading:
    number, batch = job
    invalid: Counter[str] = Counter()
    documents = conform(pa.table(batch), invalid)
    named = documents["id"].is_valid().to_numpy()
    if named.all():
        return Reading(documents, invalid=invalid)
    filled = np.any([column.is_valid().to_numpy() for column in documents.columns], axis=0)
    rejects = [
        (f"row {number * _ROWS + row + 1}", "no id") for row in np.flatnonzero(filled & ~named)
    ]
    return Reading(documents.filter(named), invalid=invalid, rejects=rejects)
