"""One level's ranker, calibration and cut-off, learned together on held-out documents."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field

from patent_pipelines.features.batch import Batch, Examples
from patent_pipelines.options import Options
from patent_pipelines.parallel import run_jobs
from patent_pipelines.ranking.base import Ranker, Validation
from patent_pipelines.ranking.calibration import Calibration
from patent_pipelines.ranking.cutoffs import CUTOFFS, Cutoff
from patent_pipelines.ranking.hearing import WHOLE, Hearing
from patent_pipelines.ranking.rankers import RANKERS
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scores import Evidence, Scores, look_up

FOLDS = 3


class RankingOptions(Options):
    ranker: Literal["learned", "grid", "weighted", "stacked"] = "learned"
    cutoff: Literal["expected", "threshold", "linear", "tree", "selective"] = "expected"
    candidates: int = Field(default=40, ge=5, le=1000)
    documents: int | None = Field(default=6000, ge=1)


@dataclass(frozen=True)
class Decision:
    ranker: Ranker
    calibration: Calibration
    cutoff: Cutoff

    @classmethod
    def fit(
        cls,
        hearing: Hearing,
        held_out: Cutoff,
        final: Cutoff,
        growth: float,
        options: RankingOptions,
    ) -> tuple[Self, Scores]:
        """Also the whole documents' probabilities, from rankers that did not learn from them.

        The cut-off `held_out` has seen `fit`, and `final` all the training documents, which
        are `growth` times as many.
        """
        kind, level, whole = RANKERS[options.ranker], final.level, hearing.states == WHOLE
        evidence, folds = hearing.evidence[level], hearing.sources % FOLDS
        rows = hearing.at(level)
        labelled = np.diff(rows.gold.indptr) > 0
        taught = labelled & (whole | kind.learns_from_copies)

        def without(fold: int) -> Ranker:
            others = taught & (folds != fold)
            return kind().fit(rows[np.flatnonzero(others if others.any() else taught)], held_out)

        *partial, ranker = run_jobs(without, range(FOLDS + 1))
        values = np.zeros(evidence.labels.shape, np.float32)
        for fold, each in enumerate(partial):
            if len(held := np.flatnonzero(whole & (folds == fold))):
                values[held] = each.combine(evidence[held])
        ranked = Scores(evidence.labels, values).top()
        judged, gold = ranked[whole & labelled], rows.gold[np.flatnonzero(whole & labelled)]
        hits = look_up(gold, judged.labels) > 0
        calibration = Calibration().fit(judged, hits).expecting(growth)
        seen = calibration.apply(judged) if final.reads_probabilities else judged
        decision = cls(ranker, calibration, final.tuned(seen, hits, gold.nnz))
        return decision, calibration.apply(ranked[whole])

    def select(self, batch: Batch, ranked: Scores, chances: Scores) -> np.ndarray:
        """Which of `chances` the cut-off keeps. `ranked` is the ranker's view of those labels."""
        expected = self.cutoff.expect(batch)
        if self.cutoff.reads_probabilities:
            return self.cutoff.select(chances, expected)
        selected = Scores(ranked.labels, self.cutoff.select(ranked, expected)).at(chances.labels)
        selected[:, 0] = True
        return chances.listed & (selected > 0)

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
