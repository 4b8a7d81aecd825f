"""Write the corpus's shards from merged rows."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from patent_pipelines.corpus.corpus import filled, shard_name, write_shards
from patent_pipelines.corpus.schema import SCHEMA
from patent_pipelines.sources.facts import Facts
from patent_pipelines.sources.merging import SHARED, Merge
from patent_pipelines.sources.slashes import Slashes
from patent_pipelines.storage import link

_SMALL_SHARD = 1 << 20


@dataclass
class Assembly:
    """`kept` says which rows of `merge` go in, and `marks` are constant columns for all of them."""

    merge: Merge
    kept: np.ndarray
    facts: Facts
    slashes: Slashes
    marks: Mapping[str, str]
    filled: Counter[str] = field(default_factory=Counter)

    def write(self, folder: Path) -> list[str]:
        """A large shard that needs no change is linked rather than copied."""
        names: list[str] = []
        for unchanged, shards in groupby(self.merge.rows.spans(), self._is_unchanged):
            if unchanged:
                for shard, span in shards:
                    self._count(self.merge.filled[span.start : span.stop])
                    names.append(shard_name(len(names)))
                    link(shard, folder / names[-1])
            else:
                names += write_shards(self._changed(shards), folder, len(names))
        return names

    def _is_unchanged(self, part: tuple[Path, range]) -> bool:
        shard, span = part
        rows = self.merge.index[span.start : span.stop]
        if self.marks or rows.extra.any() or not self.kept[span.start : span.stop].all():
            return False
        borrows = (
            loans.row.between(span[0], span[-1]).any() for loans in self.merge.loans.values()
        )
        return not (
            shard.stat().st_size < _SMALL_SHARD
            or any(borrows)
            or self.facts.at(rows.key)["id"].null_count < len(rows)
            or self.slashes.are_lost_in(pq.ParquetFile(shard).read(["cpc", "ipc"]))
        )

    def _changed(self, shards: Iterator[tuple[Path, range]]) -> Iterator[pa.Table]:
        for shard, span in shards:
            if not len(rows := np.flatnonzero(self.kept[span.start : span.stop])):
                continue
            table, index = pq.ParquetFile(shard).read(), self.merge.index.iloc[rows + span.start]
            columns, facts = {}, self.facts.at(index.key)
            for name in SCHEMA.names:
                places, column = np.arange(len(span)), table[name]
                if name in self.merge.loans:
                    borrowers, values = self.merge.lent(name, span)
                    places[borrowers - span.start] = len(span) + np.arange(len(values))
                    column = pa.chunked_array([*column.chunks, values])
                column = column.take(places[rows])
                columns[name] = pc.coalesce(column, facts[name]) if name in SHARED else column
            marks = {**self.marks, **({"split": "extra"} if index.extra.any() else {})}
            columns |= {name: pa.repeat(value, len(rows)) for name, value in marks.items()}
            table = self.slashes.restored(pa.table(columns, SCHEMA))
            self._count(filled(table))
            yield table

    def _count(self, cells: np.ndarray) -> None:
        self.filled.update(dict(zip(SCHEMA.names, cells.sum(axis=0).tolist(), strict=True)))
