"""What every scorer does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from patent_pipelines.cache import Workspace
from patent_pipelines.features.batch import Batch
from patent_pipelines.features.training import Material
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scores import Scores
from patent_pipelines.text.tfidf import Vocabulary


class Scorer(ABC):
    """The constructor only stores its arguments. What `fit` learns ends in an underscore."""

    kind: ClassVar[str]
    proposes_its_signal: ClassVar[bool] = False
    """Whether the values of `top` are its only signal, so that they need no second rating."""

    def __init__(self, options: Any, seed: int = 0, workspace: Workspace | None = None) -> None:
        self.options = options
        self.seed = seed
        self.workspace = workspace or Workspace()

    def applies(self, examples: Material) -> bool:
        """Whether `examples` give it anything to go on."""
        return True

    @abstractmethod
    def fit(self, examples: Material) -> Self:
        """Learn every level of `examples`."""

    def refitted(self, examples: Material) -> Self:
        """The scorer for the classifier, once this one has been judged. `examples` are more."""
        return self.extended(examples)

    def without_fold(self, examples: Material) -> Self | None:
        """A scorer that knows `examples` alone, though this one knows more. None if impossible."""
        return self.refitted(examples)

    def reads(self, fields: Sequence[str]) -> Sequence[str]:
        """Which of the text `fields` let it rate a document."""
        return fields

    def gives(self, signal: str) -> bool:
        return signal.startswith(self.kind)

    def familiarity(self, batch: Batch) -> list[np.ndarray]:
        """Any signs, each (documents,), that rise as a document is more like the training data."""
        return []

    def extended(self, examples: Material) -> Self:
        """What a stored scorer becomes with more `examples`, in a scheme that may have grown."""
        return type(self)(self.options, self.seed, self.workspace).fit(examples)

    def weights_of(
        self, batch: Batch, row: int, label: int, keys: np.ndarray, vocabulary: Vocabulary
    ) -> np.ndarray:
        """What each n-gram of `keys` adds to the document's score for `label`, if it can tell."""
        return np.zeros(len(keys))

    def similar(self, batch: Batch, row: int, label: int) -> list[str]:
        """The ids of the document's nearest training patents that have `label`, if it keeps any."""
        return []

    def describe(self) -> dict[str, Any]:
        return {"kind": self.kind, "seed": self.seed, "options": self.options.model_dump()}

    @abstractmethod
    def top(self, batch: Batch, level: Level, k: int) -> Scores:
        """Propose up to `k` labels for each document."""

    @abstractmethod
    def score(self, batch: Batch, level: Level, candidates: np.ndarray) -> dict[str, np.ndarray]:
        """Rate anyone's `candidates` (documents, width).

        Returns, for each signal that this scorer gives, values from 0 to 1 in the same shape,
        with NaN wherever it has no opinion.
        """

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Store what `fit` learned."""

    @abstractmethod
    def load(self, folder: Path, levels: tuple[Level, ...]) -> Self:
        """Take back what `save` stored."""
