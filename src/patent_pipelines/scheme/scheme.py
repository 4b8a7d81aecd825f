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
        symbols = pc.unique(pc.list_flatten(codes)).to_pylist()
        if not (new := sorted(each for each in symbols if _deepest(each) not in self._rows)):
            return self
        rows, added = dict(self._rows), []
        for symbol in new:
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
        numbers = self.deepest(symbols.to_pylist())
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

    def lineage(self, decay: float = 1, highest: str = "section") -> csr_array:
        """(labels, labels): 1 for a label itself, and `decay` times less for each step above it."""
        parents, least = self.labels["parent"].to_numpy(), DEPTHS.index(highest)
        labels = above = np.arange(len(self), dtype=np.int32)
        steps: list[tuple[np.ndarray, ...]] = []
        while len(labels):
            steps.append((np.full(len(labels), decay ** len(steps), np.float32), labels, above))
            above = parents[above]
            kept = (above != NO_LABEL) & (self.depths[above] >= least)
            labels, above = labels[kept], above[kept]
        weights, rows, columns = map(np.concatenate, zip(*steps, strict=True))
        return csr_array((weights, (rows, columns)), shape=(len(self), len(self)))

    def of_level(self, level: str) -> np.ndarray:
        return self._by_level[level]

    @cached_property
    def _by_level(self) -> dict[str, np.ndarray]:
        return {
            level: np.flatnonzero(self.depths == n).astype(np.int32)
            for n, level in enumerate(DEPTHS)
        }

    def above(self, level: str, labels: np.ndarray) -> np.ndarray:
        """The label one level up from each of `labels`, which are of `level` or padding."""
        found = self.ancestors[labels, DEPTHS.index(level) - 1]
        return np.where(labels == NO_LABEL, NO_LABEL, found)

    def subgroups_of(self, groups: np.ndarray) -> np.ndarray:
        """(rows, width): all the subgroups under each row's `groups`. Both are padded."""
        subgroups, bounds = self._subgroups
        sizes = np.where(groups == NO_LABEL, 0, bounds[groups + 1] - bounds[groups])
        totals, sizes = sizes.sum(axis=1), sizes.ravel()
        places = np.arange(sizes.sum()) + (bounds[groups].ravel() + sizes - sizes.cumsum()).repeat(
            sizes
        )
        found = np.full((len(groups), totals.max(initial=1)), NO_LABEL, np.int32)
        found[np.arange(found.shape[1]) < totals[:, None]] = subgroups[places]
        return found

    @cached_property
    def _subgroups(self) -> tuple[np.ndarray, np.ndarray]:
        """Sorted by group, and where each label's begin."""
        subgroups = self.of_level("subgroup")
        groups = self.above("subgroup", subgroups)
        bounds = np.bincount(groups + 1, minlength=len(self) + 1).cumsum()
        return subgroups[np.argsort(groups, kind="stable")], bounds

    def above_all(self, label: int) -> list[int]:
        """Every ancestor, from the section down, but not the group that a /00 subgroup repeats."""
        parents, symbols, found = self.labels["parent"], self.labels["symbol"], [label]
        while (parent := parents[found[-1]].as_py()) != NO_LABEL:
            found.append(parent)
        return [each for each in found[:0:-1] if symbols[each] != symbols[label]]

    def among(self, other: Self) -> np.ndarray:
        """(labels,): whose symbols `other` has."""
        return pc.is_in(self.labels["symbol"], other.labels["symbol"]).to_numpy()

    def titled_as(self, other: Self) -> Self:
        """With the titles that `other` has."""
        places = pc.index_in(self.labels["symbol"], other.labels["symbol"])
        titles = pc.coalesce(other.labels["title"].take(places), self.labels["title"])
        return replace(self, labels=self.labels.set_column(3, "title", titles))

    def deepest(self, symbols: list[str]) -> np.ndarray:
        return np.array([self._rows[_deepest(symbol)] for symbol in symbols], np.int32)

    def matches(self, pattern: str) -> np.ndarray:
        """(labels,): whose symbols the regular expression finds."""
        return pc.match_substring_regex(self.labels["symbol"], pattern).to_numpy()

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
