"""A corpus on disk: parquet shards that are read a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from patent_pipelines.corpus.identifiers import publication_keys
from patent_pipelines.parallel import batched, run_jobs
from patent_pipelines.storage import SUMMARY, read_json

Result = TypeVar("Result")

SHARD_BYTES = 64 << 20
BATCH_BYTES = 4 << 20
# Parquet readers skip names that begin with an underscore, so the folder opens as one table.
CITED_CODES, REJECTS = "_cited_codes.parquet", "_rejects.parquet"


@dataclass(frozen=True)
class Corpus:
    """A handle on the shards in `folder`. Rows are numbered through the shards in order."""

    folder: Path
    summary: dict[str, Any]

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(folder, read_json(folder / SUMMARY))

    def __len__(self) -> int:
        return self.summary["documents"]

    def followed_by(self, other: Self) -> Self:
        """This corpus with the rows of `other` after its own. Its counts of fields stay."""
        joined = {
            "documents": len(self) + len(other),
            "shards": [*self.summary["shards"], *(str(path.resolve()) for path in other._shards)],
        }
        return type(self)(self.folder, self.summary | joined)

    def table(self, columns: Sequence[str]) -> pa.Table:
        """Whole columns. For text, use `map`."""
        shards = (pq.ParquetFile(shard).read(columns) for shard in self._shards)
        return pa.concat_tables(shards).combine_chunks()

    def head(self, rows: int) -> pa.RecordBatch:
        return next(pq.ParquetFile(self._shards[0]).iter_batches(rows))

    def known_codes(self, system: str, hidden: np.ndarray) -> pa.Table:
        """`id` and codes of the corpus and its side files, less the `hidden` rows' publications."""
        patents, keys = self._citable
        secret = pc.is_in(keys, keys[: len(self)].filter(hidden))
        return patents.select(["id", system]).filter(pc.and_not(patents[system].is_valid(), secret))

    def map(
        self,
        job: Callable[[pa.Table], Result],
        columns: Sequence[str],
        rows: np.ndarray | None = None,
    ) -> Iterator[Result]:
        """Apply `job` to the ascending `rows` (default all) in batches, on all cores, in order."""
        wanted = np.arange(len(self)) if rows is None else rows

        def batches() -> Iterator[tuple[Path, int, np.ndarray]]:
            start = 0
            for shard in self._shards:
                layout = pq.read_metadata(shard)
                for group in range(layout.num_row_groups):
                    end = start + layout.row_group(group).num_rows
                    if len(within := wanted[slice(*np.searchsorted(wanted, [start, end]))]):
                        yield shard, group, within - start
                    start = end

        def read(batch: tuple[Path, int, np.ndarray]) -> Result:
            shard, group, within = batch
            table = pq.ParquetFile(shard).read_row_group(group, columns, use_threads=False)
            return job(table if len(within) == len(table) else table.take(within))

        return run_jobs(read, batches())

    @cached_property
    def _citable(self) -> tuple[pa.Table, pa.Array]:
        outside = pq.ParquetFile(self.folder / CITED_CODES).read()
        patents = pa.concat_tables([self.table(outside.column_names), outside])
        return patents, publication_keys(patents["id"])

    @cached_property
    def _shards(self) -> list[Path]:
        return [self.folder / name for name in self.summary["shards"]]


def write_shards(tables: Iterable[pa.Table], folder: Path) -> list[str]:
    """Store `tables` in order, and return the names of the shards."""

    def write(shard: tuple[int, pa.Table]) -> str:
        number, table = shard
        name, rows = f"part-{number:05}.parquet", len(table) * BATCH_BYTES // table.nbytes + 1
        pq.write_table(table, folder / name, row_group_size=rows, compression="zstd")
        return name

    shards = map(pa.concat_tables, batched(filter(len, tables), lambda t: t.nbytes, SHARD_BYTES))
    return list(run_jobs(write, enumerate(shards), ahead=1))
