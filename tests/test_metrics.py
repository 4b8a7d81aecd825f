import numpy as np
import pytest
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

from patent_pipelines.metrics import (
    average_precision,
    calibration_error,
    label_counts,
    ranking_metrics,
    reliability,
    set_metrics,
)
from tests.builders import sparse


def test_precision_and_both_recalls():
    gold = sparse([[1, 0, 0, 0, 0], [0, 1, 1, 1, 1]])
    metrics = ranking_metrics(np.array([[0, 1, 2], [0, 1, -1]]), gold)
    assert metrics["p_at_1"] == 1 / 2
    assert metrics["p_at_3"] == pytest.approx(2 / 6)
    assert metrics["p_at_5"] == pytest.approx(2 / 10)
    assert metrics["any_hit_at_3"] == 1
    assert metrics["r_at_3"] == 2 / 5
    assert metrics["r_at_3_per_document"] == (1 + 1 / 4) / 2


@pytest.mark.parametrize("mean", ["micro", "macro"])
def test_set_metrics_equal_scikit_learns(mean):
    gold, selected = np.random.default_rng(0).random((2, 30, 40)) < 0.06
    ours = set_metrics(label_counts(np.tile(np.arange(40), (30, 1)), selected, sparse(gold)))
    met = np.flatnonzero((gold | selected).any(axis=0))
    theirs = precision_recall_fscore_support(
        gold, selected, labels=met, average=mean, zero_division=0
    )
    assert [ours[f"{mean}_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(
        theirs[:3]
    )


def test_average_precision_is_scikit_learns_less_the_labels_that_were_not_listed():
    values, draws = np.random.default_rng(0).random((2, 200))
    right = draws < values
    expected = average_precision_score(right, values) / 2
    assert average_precision(values, right, 2 * right.sum()) == pytest.approx(expected)


def test_the_calibration_error_weighs_each_tenth_by_its_documents():
    bins = reliability(np.array([0.12, 0.18, 0.15, 1.0]), np.array([0, 0, 0, 0], bool))
    assert calibration_error(bins) == pytest.approx((3 * 0.15 + 1) / 4)
