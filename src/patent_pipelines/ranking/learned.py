"""The default ranker: one small network that all the labels of a level share."""

from typing import Self

import numpy as np
from scipy.special import expit

from patent_pipelines.parallel import spans
from patent_pipelines.ranking.base import Ranker, Validation
from patent_pipelines.ranking.cutoffs import Cutoff
from patent_pipelines.ranking.network import Network
from patent_pipelines.scores import NO_LABEL, Evidence, look_up

STEPS = 1500
WRONG_SHARE = 0.3
"""Of the wrong candidates, those that it trains on."""
DOCUMENTS_AT_ONCE = 64


class LearnedRanker(Ranker, Network):
    learns_from_copies = True

    def __init__(self, steps: int = STEPS) -> None:
        self.steps = steps

    def fit(self, validation: Validation, cutoff: Cutoff | None = None) -> Self:
        evidence = validation.evidence
        right = look_up(validation.gold, evidence.labels) > 0
        drawn = np.random.default_rng(0).random(right.shape) < WRONG_SHARE
        used = (evidence.labels != NO_LABEL) & (right | drawn)
        parts = spans(len(used), DOCUMENTS_AT_ONCE)
        self.train(
            np.vstack([describe(evidence[part], used[part]) for part in parts]),
            right[used],
            self.steps,
        )
        return self

    def combine(self, evidence: Evidence) -> np.ndarray:
        listed = evidence.labels != NO_LABEL
        odds = np.zeros(listed.shape, np.float32)
        for part in spans(len(listed), DOCUMENTS_AT_ONCE):
            odds[part][listed[part]] = self.log_odds(describe(evidence[part], listed[part]))
        return expit(odds + np.float32(np.log(WRONG_SHARE)))


def describe(evidence: Evidence, chosen: np.ndarray) -> np.ndarray:
    """(chosen candidates, features).

    Each signal gives its cube root and its gap to the document's best: for the label, its parent
    and its children. Then come the label's priors, the document's traits, and the signals it lacks.
    """
    context = evidence.context
    assert context, "Only `Panel.consult` gives evidence that this ranker can read."
    rows, columns = np.nonzero(chosen)
    signals = np.concatenate([evidence.signals, context.parents, context.children])
    best = np.cbrt(np.fmax.reduce(signals, axis=2, initial=0))
    roots = np.cbrt(np.fmax(signals[:, rows, columns], 0))
    lacking = np.isnan(evidence.signals).all(axis=2)
    parts = [
        roots.T,
        (roots - best[:, rows]).T,
        context.priors[:, rows, columns].T,
        np.nan_to_num(context.traits)[rows],
        lacking.T[rows],
    ]
    return np.concatenate(parts, axis=1, dtype=np.float32)
