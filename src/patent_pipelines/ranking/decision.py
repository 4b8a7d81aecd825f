"""One level's ranker, calibration and cut-off, learned together on the `tune` part."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field

from patent_pipelines.features.batch import Batch, Examples
from patent_pipelines.features.training import TrainingSet
from patent_pipelines.options import Options
from patent_pipelines.ranking.base import Validation
from patent_pipelines.ranking.calibration import Calibration
from patent_pipelines.ranking.cutoffs import CUTOFFS, Cutoff
from patent_pipelines.ranking.rankers import RANKERS, Ranker
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scores import Evidence, Scores, look_up

FOLDS = 3


class RankingOptions(Options):
    ranker: Literal["grid", "weighted", "stacked"] = "grid"
    cutoff: Literal["threshold", "linear", "tree", "selective"] = "threshold"
    candidates: int = Field(default=40, ge=5, le=1000)


@dataclass(frozen=True)
class Decision:
    ranker: Ranker
    calibration: Calibration
    cutoff: Cutoff

    @classmethod
    def fit(
        cls, features: TrainingSet, evidence: Evidence, level: Level, options: RankingOptions
    ) -> Self:
        """`evidence` is on `features.tune`, from scorers that saw only `features.fit`."""
        ranker, cutoff = RANKERS[options.ranker], CUTOFFS[options.cutoff]
        held_out = cutoff(level).fit(features.fit)
        validation = validate(features.tune, evidence, held_out)
        ranked = _cross_fitted(ranker, validation, held_out)
        hits = look_up(validation.gold, ranked.labels) > 0
        return cls(
            ranker().fit(validation, held_out),
            Calibration().fit(ranked, hits),
            cutoff(level).fit(features.both).tuned(ranked, hits, validation.gold.nnz),
        )

    def apply(self, batch: Batch, evidence: Evidence) -> tuple[Scores, np.ndarray]:
        """The candidates by falling probability, and which of them the cut-off selects."""
        ranked = self.ranker.rank(evidence)
        selected = self.cutoff.select(ranked, self.cutoff.expect(batch))
        return Scores(ranked.labels, self.calibration.apply(ranked.values)), selected

    def save(self, folder: Path) -> None:
        for name, part in vars(self).items():
            part.save(folder / name)

    @classmethod
    def load(cls, folder: Path, level: Level, options: RankingOptions) -> Self:
        return cls(
            RANKERS[options.ranker]().load(folder / "ranker"),
            Calibration().load(folder / "calibration"),
            CUTOFFS[options.cutoff](level).load(folder / "cutoff"),
        )


def validate(examples: Examples, evidence: Evidence, cutoff: Cutoff) -> Validation:
    """The documents of `examples` that are labelled at the cut-off's level."""
    gold = examples.targets(cutoff.level)
    everything = Validation(evidence, gold, cutoff.expect(examples.batch))
    return everything[np.flatnonzero(np.diff(gold.indptr))]


def _cross_fitted(ranker: type[Ranker], validation: Validation, cutoff: Cutoff) -> Scores:
    """Each document ranked by a ranker that did not learn from it, given two documents or more."""
    evidence, folds = validation.evidence, np.arange(len(validation)) % FOLDS
    values = np.zeros(evidence.labels.shape, np.float32)
    for fold in np.unique(folds):
        held, others = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        fitted = ranker().fit(validation[others if len(others) else held], cutoff)
        values[held] = fitted.combine(evidence[held])
    return Scores(evidence.labels, values).top()
