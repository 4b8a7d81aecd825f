"""The labels of the training patents that share the most n-grams with a document."""

from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.sparse import csr_array

from patent_pipelines.arrays import load_matrix, save_matrix
from patent_pipelines.features.batch import Batch
from patent_pipelines.features.training import Material
from patent_pipelines.linear.neighbours import Neighbours, weightiest
from patent_pipelines.options import Options
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scorers.base import Scorer
from patent_pipelines.scores import NO_LABEL, Scores, look_up

_MATRICES = ("terms", "postings", "labels")


class NeighbourOptions(Options):
    enabled: bool = True
    count: int = Field(default=64, ge=1, le=500)


class Poll:
    """What a batch's neighbours say, under signals whose names begin with `name`."""

    def __init__(self, name: str, batch: Batch, neighbours: Neighbours, labels: csr_array) -> None:
        self.name, self.scheme, self.neighbours = name, batch.scheme, neighbours
        fitted, nearest = neighbours.votes(labels)
        self.votes = {name: fitted, f"{name}_nearest": nearest}
        for matrix in self.votes.values():
            matrix.sort_indices()

    def top(self, level: Level, k: int) -> Scores:
        return Scores.from_sparse(self.scheme.at(level, self.votes[self.name]), k)

    def score(self, candidates: np.ndarray) -> dict[str, np.ndarray]:
        return {
            name: np.where(candidates == NO_LABEL, np.nan, look_up(matrix, candidates))
            for name, matrix in self.votes.items()
        }


class NeighbourScorer(Scorer):
    kind = "neighbours"
    options: NeighbourOptions

    def fit(self, examples: Material) -> Self:
        self.terms_, self.labels_ = weightiest(examples.batch.ngrams), examples.labels
        self.postings_, self.ids_ = self.terms_.T.tocsr(), examples.documents[["id"]]
        return self

    def top(self, batch: Batch, level: Level, k: int) -> Scores:
        return self._poll(batch).top(level, k)

    def score(self, batch: Batch, level: Level, candidates: np.ndarray) -> dict[str, np.ndarray]:
        return self._poll(batch).score(candidates)

    def familiarity(self, batch: Batch) -> list[np.ndarray]:
        return [np.log(self._poll(batch).neighbours.closeness() + 0.01)]

    def similar(self, batch: Batch, row: int, label: int) -> list[str]:
        found = self._poll(batch).neighbours
        rows = found.rows[row, np.argsort(-found.cosines[row], kind="stable")]
        rows = rows[rows >= 0]
        having = look_up(self.labels_[rows], np.full((len(rows), 1), label))[:, 0] > 0
        return list(dict.fromkeys(self.ids_.id.iloc[rows[having]]))

    def _poll(self, batch: Batch) -> Poll:
        def poll() -> Poll:
            count = self.options.count
            found = Neighbours.by_terms(batch.ngrams, self.terms_, self.postings_, count)
            return Poll(self.kind, batch, found, self.labels_)

        return batch.once(self, poll)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.ids_.to_parquet(folder / "ids.parquet", index=False)
        for name in _MATRICES:
            save_matrix(folder / name, [getattr(self, f"{name}_")])

    def load(self, folder: Path, levels: tuple[Level, ...]) -> Self:
        self.ids_ = pd.read_parquet(folder / "ids.parquet")
        self.terms_, self.postings_, self.labels_ = (
            load_matrix(folder / name) for name in _MATRICES
        )
        return self
