import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from patent_pipelines.ranking.base import Validation
from patent_pipelines.ranking.calibration import Calibration
from patent_pipelines.ranking.cutoffs import LinearCutoff
from patent_pipelines.ranking.rankers import (
    GridRanker,
    StackedRanker,
    WeightedRanker,
    weighted_mean,
)
from patent_pipelines.scores import Evidence, Scores
from tests.builders import sparse

NAMES = ("leaf", "path", "citations")
FIRST_ONLY = LinearCutoff("subclass")


def evidence(signals):
    signals = np.float32(signals)
    labels = np.tile(np.arange(signals.shape[2], dtype=np.int32), (signals.shape[1], 1))
    return Evidence(labels, signals, NAMES)


def validation(signals, gold):
    return Validation(evidence(signals), sparse(gold), np.ones(len(gold), int))


def test_equation_5():
    found = weighted_mean(
        evidence([[[0.9, 0.2]], [[0.5, 0.4]], [[0.0, 1.0]]]), np.array([0.2, 0.3, 0.5])
    )
    np.testing.assert_allclose(found, [[0.18 + 0.15, 0.04 + 0.12 + 0.5]], rtol=1e-6)


def test_a_document_without_citations_is_ranked_by_its_text_whatever_the_weights():
    uncited = evidence([[[0.9, 0.2]], [[0.5, 0.4]], [[np.nan, np.nan]]])
    for weights in ([0.1, 0.1, 0.8], [0, 0, 1]):
        np.testing.assert_allclose(
            weighted_mean(uncited, np.array(weights)), [[0.7, 0.3]], rtol=1e-5
        )


def test_the_grid_finds_the_only_weights_that_get_both_documents_right():
    # The first document needs over 0.35 of citations, the second under 0.45. The path misleads.
    leaf, path, cited = [[0, 0.35], [0.45, 0]], [[0, 1], [0, 1]], [[0.65, 0], [0, 0.55]]
    ranker = GridRanker().fit(validation([leaf, path, cited], [[1, 0], [1, 0]]), FIRST_ONLY)
    assert ranker.weights_.tolist() == [0.6, 0, 0.4]


def test_a_signal_that_validation_never_saw_gets_no_weight():
    signals = [[[0, 1]], [[0, 1]], [[np.nan, np.nan]]]
    assert GridRanker().fit(validation(signals, [[1, 0]]), FIRST_ONLY).weights_[2] == 0


def test_stacking_equals_one_scikit_learn_regression_per_label():
    random = np.random.default_rng(0)
    signals = random.random((3, 200, 4))
    gold = random.random((200, 4)) < signals[0] * [1, 0.5, 0.2, 1] + signals[2] / 5
    held = validation(signals, gold)
    held.evidence.labels[:50, 3], signals[:, :50, 3] = -1, 0  # Not proposed: signals of zero.
    ours = StackedRanker().fit(held, FIRST_ONLY).combine(held.evidence)
    for label, rows in enumerate(signals.T):
        theirs = LogisticRegression(solver="liblinear", tol=1e-9).fit(rows, gold[:, label])
        np.testing.assert_allclose(
            ours[50:, label], theirs.predict_proba(rows[50:])[:, 1], atol=1e-4
        )


def test_calibration_recovers_the_true_chances_and_never_reverses_a_ranking():
    random = np.random.default_rng(0)
    ranked = Scores(np.zeros((4000, 5), np.int32), random.uniform(0.01, 0.99, (4000, 5))).top()
    chances = expit(2 * logit(ranked.values) - 1)
    hits = random.random(chances.shape) < chances
    np.testing.assert_allclose(
        Calibration().fit(ranked, hits).apply(ranked).values, chances, atol=0.02
    )
    assert (np.diff(Calibration().fit(ranked, ~hits).apply(ranked).values) <= 0).all()


def test_the_weighted_sum_follows_precision_and_drops_a_signal_that_harms():
    labels = np.tile(np.int32([0, 1]), (10, 1))
    right, wrong, unsure = [0.9, 0.1], [0.4, 0.6], [np.nan, np.nan]
    signals = np.float32(
        [
            [right] * 8 + [wrong] * 2,
            [wrong] * 2 + [unsure] * 2 + [right] * 6,
            [right] + [[0.0, 1.0]] * 8 + [[0.0, 9.0]],
        ]
    )
    validation = Validation(
        Evidence(labels, signals, ("a", "b", "c")), sparse([[1, 0]] * 10), np.zeros(10)
    )
    few = WeightedRanker().fit(validation)
    assert few.weights_ == pytest.approx(np.array([0.8, 0.6, 0]) / 1.4)
    ranker = WeightedRanker().fit(validation[np.arange(50) % 10])
    assert ranker.weights_ == pytest.approx(np.array([0.8, 0.75, 0]) / 1.55)
    assert (ranker.rank(validation.evidence).labels[:, 0] == 0).all()
