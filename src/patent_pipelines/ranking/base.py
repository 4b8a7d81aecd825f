"""What rankers and cut-offs have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.arrays import load_array, save_arrays
from patent_pipelines.scores import Evidence, Scores


class Learned:
    """A part whose whole state is the arrays in its attributes that end in an underscore."""

    def save(self, folder: Path) -> None:
        save_arrays(
            folder, **{name: array for name, array in vars(self).items() if name[-1] == "_"}
        )

    def load(self, folder: Path) -> Self:
        vars(self).update(
            {path.stem: load_array(folder, path.stem) for path in folder.glob("*_.npy")}
        )
        return self


@dataclass(frozen=True)
class Validation:
    """Documents that the scorers never saw.

    `gold` is (documents, labels), and `expected` is what the cut-off expects of each document.
    """

    evidence: Evidence
    gold: csr_array
    expected: np.ndarray

    def __len__(self) -> int:
        return len(self.expected)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.evidence[rows], self.gold[rows], self.expected[rows])


class Ranker(Learned, ABC):
    learns_from_copies: ClassVar[bool] = False
    """Whether it can tell an incomplete document from a whole one, and so gains from both."""

    @abstractmethod
    def fit(self, validation: Validation, cutoff: Any) -> Self: ...

    @abstractmethod
    def combine(self, evidence: Evidence) -> np.ndarray:
        """(documents, width): one score from 0 to 1 for each candidate."""

    def rank(self, evidence: Evidence) -> Scores:
        return Scores(evidence.labels, self.combine(evidence)).top()
