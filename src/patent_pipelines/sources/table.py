"""The corpus table, as parquet."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from patent_pipelines.corpus.schema import SCHEMA, column_name, conform
from patent_pipelines.errors import InputError
from patent_pipelines.parallel import run_jobs
from patent_pipelines.sources.reading import Reading

_ROWS = 512
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def is_parquet(head: bytes) -> bool:
    return head.startswith(b"PAR1")


def partition_of(path: Path) -> dict[str, str | None]:
    """The columns that a partitioned table keeps in folder names, as in `split=test/`."""
    folders = takewhile(lambda folder: "=" in folder.name, path.parents)
    pairs = (unquote(folder.name).split("=", 1) for folder in folders)
    return {column_name(name): None if value == _NO_VALUE else value for name, value in pairs}


def read_parquet(path: Path) -> Iterator[Reading]:
    file = pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
    names = list(map(column_name, file.schema_arrow.names))
    partition = {name: value for name, value in partition_of(path).items() if name not in names}
    if "id" not in [*names, *partition]:
        raise InputError(
            f"It has no 'id' column. Its columns are: {', '.join(names)}. "
            "If the ids are a pandas index, save it after reset_index()."
        )
    unused = [name for name in names if name not in SCHEMA.names and not name.startswith("__")]
    return run_jobs(partial(_read_batch, partition, unused), enumerate(file.iter_batches(_ROWS)))


def _read_batch(
    partition: dict[str, str | None], unused: list[str], job: tuple[int, pa.RecordBatch]
) -> Reading:
    number, batch = job
    for name, value in partition.items():
        batch = batch.append_column(name, pa.repeat(value, len(batch)))
    invalid: Counter[str] = Counter()
    documents = conform(pa.table(batch), invalid)
    named = documents["id"].is_valid().to_numpy()
    filled = np.any([column.is_valid().to_numpy() for column in documents.columns], axis=0)
    rejects = [
        (f"row {number * _ROWS + row + 1}", "no id") for row in np.flatnonzero(filled & ~named)
    ]
    kept = documents if named.all() else documents.filter(named)
    return Reading(kept, invalid=invalid, rejects=rejects, unused=unused)
