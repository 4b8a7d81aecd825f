"""What side files say of patents without giving their text: mostly codes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from patent_pipelines.corpus.identifiers import publication_keys
from patent_pipelines.corpus.schema import LISTS, SCHEMA
from patent_pipelines.sources.merging import SHARED, united

MOST_UNCITED = 1_000_000
"""Side files with more rows than this are cut down to the corpus and the patents that it cites."""
_COLUMNS = ["id", *SHARED]


@dataclass(frozen=True)
class Facts:
    """`table` has one row for each of `keys`, which are publication numbers without their kind."""

    keys: pd.Index
    table: pa.Table

    @classmethod
    def gather(cls, files: Sequence[Path], needed: Iterable[pa.Array]) -> Self:
        """Each column comes from the last file that has it, where a patent may have many rows.

        `needed` gives ids, and is read only if the files are large.
        """
        wanted = None
        if sum(pq.read_metadata(file).num_rows for file in files) > MOST_UNCITED:
            keys = pa.chunked_array([publication_keys(pc.unique(ids)) for ids in needed])
            wanted = pd.Index(pc.unique(keys).to_pandas(), dtype=object)
        found = [list(_read(file, wanted)) for file in files]
        empty = SCHEMA.empty_table().select(_COLUMNS)
        table = pa.concat_tables([empty, *(batch for batches in found for batch in batches)])
        file = np.repeat(np.arange(len(files)), [sum(map(len, batches)) for batches in found])
        groups, keys = pd.factorize(publication_keys(table["id"]).to_pandas())
        columns = {}
        for name in _COLUMNS:
            column = table[name].combine_chunks()
            (rows,) = column.is_valid().to_numpy(zero_copy_only=False).nonzero()
            last = np.full(len(keys), -1)
            np.maximum.at(last, groups[rows], rows)
            if name in LISTS:
                others = pa.array(file != file[last[groups]])
                columns[name] = united(pc.if_else(others, None, column), groups)
            else:
                columns[name] = column.take(pa.array(last, mask=last < 0))
        return cls(pd.Index(keys, dtype=object), pa.table(columns))

    def at(self, keys: pd.Series) -> pa.Table:
        """A row for each of `keys`, null where nothing is known."""
        rows = self.keys.get_indexer(keys.astype(object))
        return self.table.take(pa.array(rows, mask=rows < 0))

    def outside(self, keys: pd.Series) -> pa.Table:
        """The `id`, `cpc` and `ipc` of the patents with codes that are not among `keys`."""
        coded = pc.or_(self.table["cpc"].is_valid(), self.table["ipc"].is_valid()).to_numpy()
        chosen = coded & ~self.keys.isin(keys.astype(object))
        return self.table.select(["id", "cpc", "ipc"]).filter(pa.array(chosen, pa.bool_()))


def _read(file: Path, wanted: pd.Index | None) -> Iterator[pa.Table]:
    for batch in pq.ParquetFile(file).iter_batches(1 << 18, columns=_COLUMNS):
        if wanted is not None:
            keys = publication_keys(batch["id"]).to_numpy(zero_copy_only=False)
            batch = batch.filter(wanted.get_indexer(keys) >= 0)
        yield pa.table(batch)
