"""What the scorers share that match documents' vectors with labels' vectors."""

from abc import abstractmethod
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from patent_pipelines.features.batch import Batch, Examples
from patent_pipelines.linear.matcher import Matcher, Matches
from patent_pipelines.linear.matching import Matching
from patent_pipelines.parallel import run_jobs
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scorers.base import Scorer
from patent_pipelines.scores import Scores


class MatchingScorer(Scorer):
    @abstractmethod
    def embed(self, batch: Batch) -> np.ndarray:
        """(documents, width), of unit length."""

    def match(
        self, matchings: Mapping[Level, Matching], vectors: np.ndarray, examples: Examples
    ) -> None:
        def train(level: Level) -> tuple[Level, Matcher]:
            return level, Matcher.train(matchings[level], vectors, examples.labels, self.seed)

        self.matchers_ = dict(run_jobs(train, reversed(examples.levels)))

    def top(self, batch: Batch, level: Level, k: int) -> Scores:
        return self.matches(batch).top(level, k)

    def score(self, batch: Batch, level: Level, candidates: np.ndarray) -> dict[str, np.ndarray]:
        return {self.kind: self.matches(batch).score(level, candidates)}

    def matches(self, batch: Batch) -> Matches:
        return batch.once(self, lambda: Matches(self.matchers_, batch.scheme, self.embed(batch)))

    def save(self, folder: Path) -> None:
        for level, matcher in self.matchers_.items():
            matcher.save(folder / level)

    def load_matchers(self, folder: Path, levels: tuple[Level, ...]) -> None:
        self.matchers_ = {level: Matcher.load(folder / level) for level in levels}
