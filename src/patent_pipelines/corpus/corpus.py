"""A corpus on disk: parquet shards that are read a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from patent_pipelines.corpus.identifiers import publication_keys
from patent_pipelines.parallel import batched, run_jobs, spans
from patent_pipelines.progress import tracked
from patent_pipelines.storage import SUMMARY, read_json

Result = TypeVar("Result")

SHARD_BYTES = 24 << 20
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

    @property
    def main_language(self) -> str:
        return next(iter(self.summary["languages"]))

    def take(self, columns: Sequence[str] | None, rows: np.ndarray) -> pa.Table:
        """A few ascending `rows`, however they are spread over the shards."""
        parts = (_read(lambda table: table, columns, batch) for batch in self._batches(rows))
        return pa.concat_tables(parts).combine_chunks()

    def map_evenly(
        self,
        job: Callable[[pa.Table], Result],
        columns: Sequence[str],
        rows: np.ndarray,
        size: int,
        title: str,
    ) -> Iterator[Result]:
        """As `map`, for a costly `job` whose batches must have `size` rows."""
        parts = [rows[span] for span in spans(len(rows), size)]
        found = run_jobs(lambda part: job(self.take(columns, part)), parts, portable=True)
        return tracked(found, title, "documents", list(map(len, parts)))

    def table(self, columns: Sequence[str]) -> pa.Table:
        """Whole columns. For text, use `map`."""
        shards = (pq.ParquetFile(shard).read(columns) for shard in self._shards)
        return pa.concat_tables(shards).combine_chunks()

    def size_of(self, fields: Sequence[str]) -> int:
        """The bytes of some text fields, without reading them."""
        layouts = map(pq.read_metadata, self._shards)
        groups = (each.row_group(n) for each in layouts for n in range(each.num_row_groups))
        chunks = (group.column(n) for group in groups for n in range(group.num_columns))
        return sum(each.total_uncompressed_size for each in chunks if each.path_in_schema in fields)

    def spans(self) -> list[tuple[Path, range]]:
        """Each shard and its rows."""
        return [(shard, range(*ends)) for shard, ends in zip(self._shards, self._ends, strict=True)]

    def side(self, kind: str) -> list[Path]:
        """The tables of another kind, such as schemes or pairs, that came with the patents."""
        return sorted(self.folder.glob(f"_{kind}-*.parquet"))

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
        columns: Sequence[str] | None,
        rows: np.ndarray | None = None,
        title: str | None = None,
    ) -> Iterator[Result]:
        """Apply `job` to the ascending `rows` (default all) in batches, on all cores, in order.

        Work with a `title` is heavy: it shows its progress, and goes to any cluster.
        """
        batches = list(self._batches(np.arange(len(self)) if rows is None else rows))
        found = run_jobs(partial(_read, job, columns), batches, portable=bool(title))
        return tracked(found, title, "documents", [len(b[2]) for b in batches]) if title else found

    def _batches(self, wanted: np.ndarray) -> Iterator[tuple[Path, int, np.ndarray]]:
        for shard, (start, stop) in zip(self._shards, self._ends, strict=True):
            if wanted.searchsorted(start) == wanted.searchsorted(stop):
                continue
            layout = pq.read_metadata(shard)
            for group in range(layout.num_row_groups):
                end = start + layout.row_group(group).num_rows
                if len(within := wanted[slice(*wanted.searchsorted([start, end]))]):
                    yield shard, group, within - start
                start = end

    @cached_property
    def _citable(self) -> tuple[pa.Table, pa.Array]:
        outside = pq.ParquetFile(self.folder / CITED_CODES).read()
        patents = pa.concat_tables([self.table(outside.column_names), outside])
        return patents, publication_keys(patents["id"])

    @cached_property
    def _ends(self) -> list[tuple[int, int]]:
        sizes = (pq.read_metadata(shard).num_rows for shard in self._shards)
        return list(pairwise(accumulate(sizes, initial=0)))

    @cached_property
    def _shards(self) -> list[Path]:
        return [self.folder / name for name in self.summary["shards"]]


def _read(
    job: Callable[[pa.Table], Result],
    columns: Sequence[str] | None,
    batch: tuple[Path, int, np.ndarray],
) -> Result:
    shard, group, within = batch
    table = pq.ParquetFile(shard).read_row_group(group, columns, use_threads=False)
    return job(table if len(within) == len(table) else table.take(within))


def filled(table: pa.Table) -> np.ndarray:
    """(rows, columns): which cells have a value."""
    return np.stack([column.is_valid().to_numpy() for column in table.columns], axis=1)


def shard_name(number: int) -> str:
    return f"part-{number:05}.parquet"


def write_shards(
    tables: Iterable[pa.Table], folder: Path, first: int = 0, marked: bool = False
) -> list[str]:
    """Store `tables` in order, and return the names of the shards, numbered from `first`.

    Beside each `marked` shard goes an array of which cells are `filled`.
    """

    def write(shard: tuple[int, pa.Table]) -> str:
        number, table = shard
        pq.write_table(
            table,
            folder / shard_name(number),
            row_group_size=len(table) * BATCH_BYTES // table.nbytes + 1,
            compression="zstd",
            compression_level=-1,
            use_dictionary=False,
            write_statistics=False,
        )
        if marked:
            np.save((folder / shard_name(number)).with_suffix(".npy"), filled(table))
        return shard_name(number)

    size = pa.Table.get_total_buffer_size  # `nbytes` would wait its turn among busy threads.
    shards = map(pa.concat_tables, batched(filter(len, tables), size, SHARD_BYTES))
    return list(run_jobs(write, enumerate(shards, first), ahead=1))
