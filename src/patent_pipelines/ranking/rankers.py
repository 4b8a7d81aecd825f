"""The papers' three ways to combine scores, and the table of all rankers."""

from itertools import combinations_with_replacement
from math import comb
from typing import Self

import numpy as np
from scipy.special import expit

from patent_pipelines.metrics import f1
from patent_pipelines.parallel import run_jobs
from patent_pipelines.ranking.base import Ranker, Validation
from patent_pipelines.ranking.cutoffs import Cutoff, ThresholdCutoff
from patent_pipelines.ranking.learned import LearnedRanker
from patent_pipelines.ranking.logistic import fit_by_group
from patent_pipelines.scores import NO_LABEL, Evidence, Scores, look_up

GRID_STEPS, MOST_GRID_POINTS = 10, 1001
FEWEST_JUDGED = 30


class GridRanker(Ranker):
    """The CPC paper's equation 5: the weighted mean of the signals that has the best micro-F1."""

    def fit(self, validation: Validation, cutoff: Cutoff) -> Self:
        evidence = validation.evidence
        true = look_up(validation.gold, evidence.labels) > 0
        if cutoff.reads_probabilities:  # A weighted mean is none.
            cutoff = ThresholdCutoff(cutoff.level)

        def micro_f1(weights: np.ndarray) -> float:
            values = np.where(evidence.labels != NO_LABEL, weighted_mean(evidence, weights), np.nan)
            order = np.argsort(-values, axis=1, kind="stable")
            labels, values, hits = (
                np.take_along_axis(a, order, 1) for a in (evidence.labels, values, true)
            )
            ranked = Scores(labels, values)
            tuned = cutoff.tuned(ranked, hits, validation.gold.nnz)
            selected = tuned.select(ranked, validation.expected)
            return float(f1(hits[selected].sum(), selected.sum(), validation.gold.nnz))

        # A signal that no validation document has cannot be judged, and gets no weight.
        (judged,) = np.nonzero(~np.isnan(evidence.signals).all(axis=(1, 2)))
        steps = GRID_STEPS
        while comb(len(judged) + steps - 1, steps) > MOST_GRID_POINTS:
            steps -= 1
        shares = combinations_with_replacement(judged, steps)
        grid = (
            np.array([np.bincount(each, minlength=len(evidence.names)) for each in shares]) / steps
        )
        self.weights_ = grid[np.argmax(list(run_jobs(micro_f1, grid)))]
        return self

    def combine(self, evidence: Evidence) -> np.ndarray:
        return weighted_mean(evidence, self.weights_)


class WeightedRanker(GridRanker):
    """The French paper's section 4.2: the best signals, weighted in proportion to their P@1.

    It keeps as many of the best as give the best P@1 together. A signal is judged on the
    documents that have it, and is taken to miss any that they fall short of `FEWEST_JUDGED`.
    """

    def fit(self, validation: Validation, cutoff: Cutoff | None = None) -> Self:
        evidence = validation.evidence
        true = look_up(validation.gold, evidence.labels) > 0

        def p_at_1(values: np.ndarray) -> float:
            rated = (evidence.labels != NO_LABEL) & ~np.isnan(values)
            first = np.where(rated, values, -np.inf).argmax(axis=1)
            hits = true[np.arange(len(true)), first][rated.any(axis=1)]
            return float(hits.sum() / max(len(hits), min(FEWEST_JUDGED, len(true))))

        precisions = np.array(list(map(p_at_1, evidence.signals)))
        choices = [np.where(precisions >= least, precisions, 0) for least in np.unique(precisions)]
        choices = [weights / max(weights.sum(), 1e-9) for weights in choices]
        self.weights_ = max(choices, key=lambda weights: p_at_1(weighted_mean(evidence, weights)))
        return self


def weighted_mean(evidence: Evidence, weights: np.ndarray) -> np.ndarray:
    """Over the signals that a document has, so that one without citations is not marked down.

    That scales all its scores alike, and so leaves equation 5's ranking and the paper's cut-offs
    as they are. Every signal keeps a trace of weight, to break ties and to stand in for the rest.
    """
    missing = np.isnan(evidence.signals)
    shares = np.maximum(weights, 1e-6).astype(np.float32)[:, None] * ~missing.all(axis=2)
    shares /= np.maximum(shares.sum(axis=0), 1e-9)
    return np.einsum("sd,sdc->dc", shares, np.where(missing, 0, evidence.signals))


class StackedRanker(Ranker):
    """One logistic regression per label over the signals.

    A document for which no scorer proposed the label counts as an example with signals of zero.
    """

    def fit(self, validation: Validation, cutoff: Cutoff) -> Self:
        evidence, gold = validation.evidence, validation.gold
        listed = evidence.labels != NO_LABEL
        hits = look_up(gold, evidence.labels)[listed]
        # The padding's place in the table serves every label that validation never met.
        self.labels_ = np.unique(
            np.concatenate([[NO_LABEL], evidence.labels[listed], gold.indices])
        )
        groups, count = np.searchsorted(self.labels_, evidence.labels[listed]), len(self.labels_)
        true = np.bincount(np.searchsorted(self.labels_, gold.indices), minlength=count)
        self.weights_ = fit_by_group(
            np.vstack(
                [
                    np.nan_to_num(evidence.signals[:, listed].T),
                    np.zeros((count, len(evidence.names))),
                ]
            ),
            np.concatenate([hits, true - np.bincount(groups, hits, count)]),
            np.concatenate(
                [np.ones(len(hits)), len(validation) - np.bincount(groups, None, count)]
            ),
            np.concatenate([groups, np.arange(count)]),
            count,
        )
        return self

    def combine(self, evidence: Evidence) -> np.ndarray:
        rows = np.searchsorted(self.labels_, evidence.labels).clip(max=len(self.labels_) - 1)
        weights = self.weights_[np.where(self.labels_[rows] == evidence.labels, rows, 0)]
        margins = np.einsum("sdc,dcs->dc", np.nan_to_num(evidence.signals), weights[..., :-1])
        return expit(margins + weights[..., -1]).astype(np.float32)


RANKERS: dict[str, type[Ranker]] = {
    "learned": LearnedRanker,
    "grid": GridRanker,
    "weighted": WeightedRanker,
    "stacked": StackedRanker,
}
