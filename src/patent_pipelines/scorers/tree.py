"""The default text scorer: a label tree of linear models for each level."""

from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field

from patent_pipelines.features.batch import Batch, Examples
from patent_pipelines.linear.tree import LabelTree, TreeOptions
from patent_pipelines.scheme.symbols import LEVELS, Level
from patent_pipelines.scorers.base import Scorer
from patent_pipelines.scores import Scores, look_up
from patent_pipelines.text.tfidf import Vocabulary


class TreeScorerOptions(TreeOptions):
    enabled: bool = True
    # Even a beam of one then reaches five labels.
    width: int | None = Field(default=None, ge=16)


class TreeScorer(Scorer):
    kind = "tree"
    proposes_its_signal = True
    options: TreeScorerOptions

    def fit(self, examples: Examples) -> Self:
        ngrams, scratch = examples.batch.ngrams, self.workspace.scratch
        self.trees_ = {
            level: LabelTree.fit(ngrams, examples.targets(level), self.options, self.seed, scratch)
            for level in examples.levels
        }
        return self

    def top(self, batch: Batch, level: Level, k: int) -> Scores:
        return self.trees_[level].top(batch.ngrams, k, self.options.beam)

    def score(self, batch: Batch, level: Level, candidates: np.ndarray) -> dict[str, np.ndarray]:
        return {"tree": self.trees_[level].score(batch.ngrams, candidates)}

    def weights_of(
        self, batch: Batch, row: int, label: int, keys: np.ndarray, vocabulary: Vocabulary
    ) -> np.ndarray:
        places, columns = vocabulary.columns(keys)
        tree, found = self.trees_[LEVELS[batch.scheme.depths[label] - 2]], np.zeros(len(keys))
        values = look_up(batch.ngrams[row : row + 1], columns[None])[0]
        found[places] = values * tree.path_weights(label, columns)
        return found

    def save(self, folder: Path) -> None:
        for level, tree in self.trees_.items():
            tree.save(folder / level)

    def load(self, folder: Path, levels: tuple[Level, ...]) -> Self:
        self.trees_ = {level: LabelTree.load(folder / level) for level in levels}
        return self
