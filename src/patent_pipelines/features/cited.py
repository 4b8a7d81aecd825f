"""The codes of the patents that documents cite."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from patent_pipelines.arrays import load_matrix, save_matrix
from patent_pipelines.corpus.identifiers import publication_keys
from patent_pipelines.scheme.scheme import Scheme


@dataclass(frozen=True)
class CitedCodes:
    """Row `p` of `labels` (patents, labels) belongs to the publication `keys[p]`."""

    keys: pd.Series
    labels: csr_array

    @classmethod
    def collect(cls, patents: pa.Table, scheme: Scheme) -> Self:
        """From a table with `id` and codes. A publication in several rows has all their codes."""
        numbers, keys = pd.factorize(publication_keys(patents["id"]).to_pandas())
        rows = np.arange(len(patents), dtype=np.int32)
        entries = (np.ones(len(rows), np.float32), (numbers.astype(np.int32), rows))
        merged = csr_array(entries, shape=(len(keys), len(rows))) @ scheme.encode(
            patents[scheme.system]
        )
        return cls(pd.Series(keys), merged.sign())

    def links(self, documents: pa.Table) -> csr_array:
        """(documents, patents): 1 where a document cites a known patent other than itself."""
        lengths = pc.list_value_length(documents["cites"]).fill_null(0).to_numpy()
        citing = np.repeat(np.arange(len(documents), dtype=np.int32), lengths)
        cited = self._rows(pc.list_flatten(documents["cites"]))
        known = (cited >= 0) & (cited != self._rows(documents["id"])[citing])
        entries = (np.ones(known.sum(), bool), (citing[known], cited[known]))
        return csr_array(entries, shape=(len(documents), len(self.keys))).astype(np.float32)

    def _rows(self, ids: pa.ChunkedArray) -> np.ndarray:
        return self._index.get_indexer(publication_keys(ids).to_pandas()).astype(np.int32)

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.keys)

    def save(self, folder: Path) -> None:
        save_matrix(folder, [self.labels])
        self.keys.to_frame("key").to_parquet(folder / "keys.parquet")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(pd.read_parquet(folder / "keys.parquet").key, load_matrix(folder))
