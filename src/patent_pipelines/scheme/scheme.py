"""The tree of labels that every scorer shares."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.sparse import csr_array

from patent_pipelines.scheme.symbols import DEPTHS, System, path
from patent_pipelines.scores import NO_LABEL
from patent_pipelines.storage import read_json, write_json

LABELS = pa.schema(
    {"level": pa.string(), "symbol": pa.string(), "parent": pa.int32(), "title": pa.string()}
)


@dataclass(frozen=True)
class Scheme:
    """CPC or IPC as a table of labels. A label's number is its row.

    A label is (level, symbol), since `H01C3/00` is both a group and a subgroup. `parent` is a row,
    or `NO_LABEL` for a section; a subgroup's parent can be another subgroup. `edition` is None
    when the tree comes from the digits of the symbols alone.
    """

    system: System
    labels: pa.Table
    edition: str | None = None

    @classmethod
    def empty(cls, system: System) -> Self:
        return cls(system, LABELS.empty_table())

    def __len__(self) -> int:
        return len(self.labels)

    def including(self, codes: pa.ChunkedArray) -> Self:
        """This scheme plus the symbols of the lists `codes`, each under its main group.

        Existing labels keep their numbers.
        """
        rows, added = dict(self._rows), []
        for symbol in sorted(pc.unique(pc.list_flatten(codes)).to_pylist()):
            if _deepest(symbol) in rows:
                continue
            parent = NO_LABEL
            for label in zip(DEPTHS, path(symbol), strict=False):
                if label not in rows:
                    rows[label] = len(rows)
                    added.append({"level": label[0], "symbol": label[1], "parent": parent})
                parent = rows[label]
        return replace(
            self, labels=pa.concat_tables([self.labels, pa.Table.from_pylist(added, LABELS)])
        )

    def encode(self, codes: pa.ChunkedArray) -> csr_array:
        """(documents, labels): 1 for each of `codes` and for its label at every level above."""
        flat = pc.list_flatten(codes)
        symbols = pc.unique(flat)
        numbers = np.array([self._rows[_deepest(s)] for s in symbols.to_pylist()], np.int32)
        labels = self.ancestors[numbers[pc.index_in(flat, symbols).to_numpy()]]
        lengths = pc.list_value_length(codes).fill_null(0).to_numpy()
        documents = np.repeat(np.arange(len(codes), dtype=np.int32), lengths)
        code, depth = np.nonzero(labels != NO_LABEL)
        entries = (np.ones(len(code), bool), (documents[code], labels[code, depth]))
        return csr_array(entries, shape=(len(codes), len(self))).astype(np.float32)

    def at(self, level: str, matrix: csr_array) -> csr_array:
        """`matrix` (rows, labels) without its entries at other levels."""
        kept = matrix.copy()
        kept.data[self.depths[kept.indices] != DEPTHS.index(level)] = 0
        kept.eliminate_zeros()
        return kept

    @cached_property
    def depths(self) -> np.ndarray:
        """Each label's position in `DEPTHS`."""
        return pc.index_in(self.labels["level"], pa.array(DEPTHS)).to_numpy()

    @cached_property
    def ancestors(self) -> np.ndarray:
        """(labels, depths): a label and the one above it at each depth; `NO_LABEL` below it."""
        parents = self.labels["parent"].to_numpy()
        found = np.full((len(self), len(DEPTHS)), NO_LABEL, np.int32)
        labels = above = np.arange(len(self))
        while len(labels):
            nearest = found[labels, self.depths[above]] == NO_LABEL
            found[labels[nearest], self.depths[above[nearest]]] = above[nearest]
            above = parents[above]
            labels, above = labels[above != NO_LABEL], above[above != NO_LABEL]
        return found

    def numbers(self, level: str, symbols: list[str]) -> np.ndarray:
        return np.array([self._rows[level, symbol] for symbol in symbols], np.int32)

    @cached_property
    def _rows(self) -> dict[tuple[str, str], int]:
        labels = zip(
            self.labels["level"].to_pylist(), self.labels["symbol"].to_pylist(), strict=True
        )
        return {label: row for row, label in enumerate(labels)}

    def save(self, folder: Path) -> None:
        write_json(folder / "scheme.json", {"system": self.system, "edition": self.edition})
        pq.write_table(self.labels, folder / "labels.parquet", compression="zstd")

    @classmethod
    def load(cls, folder: Path) -> Self:
        labels = pq.ParquetFile(folder / "labels.parquet").read()
        return cls(labels=labels, **read_json(folder / "scheme.json"))


def _deepest(symbol: str) -> tuple[str, str]:
    return "subgroup" if "/" in symbol else "subclass", symbol
