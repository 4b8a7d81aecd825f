"""Rank by one scorer's own signal, when there are no documents to learn from."""

from collections.abc import Mapping

import numpy as np

from patent_pipelines.features.batch import Batch
from patent_pipelines.ranking.automatic import TrackRecord
from patent_pipelines.ranking.judge import Judge, Verdict, coherent
from patent_pipelines.ranking.narrowing import narrowed
from patent_pipelines.ranking.novelty import Novelty
from patent_pipelines.scheme.symbols import LEVELS, Level
from patent_pipelines.scores import NO_LABEL, Evidence, Scores


class UntrainedJudge(Judge):
    """Its values are no probabilities, and with no track record it decides nothing."""

    def __init__(self, labels: int) -> None:
        none = np.zeros((len(LEVELS), 0))
        super().__init__({}, np.zeros((labels, 1)), Novelty(), TrackRecord().fit(none, none))

    def apply(self, batch: Batch, evidence: Mapping[Level, Evidence], heirs: np.ndarray) -> Verdict:
        ranked = {
            level: Scores(np.where(each.signals[0] > 0, each.labels, NO_LABEL), each.signals[0])
            for level, each in evidence.items()
        }
        live = {level: narrowed(each.top(), heirs) for level, each in ranked.items()}
        scores = coherent(live, batch.scheme)
        firsts = {
            level: each.listed & (each.listed.cumsum(1) == 1) for level, each in scores.items()
        }
        return Verdict(scores, firsts, np.zeros(len(batch), bool))
