import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import eye_array, hstack
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from patent_pipelines.linear import problem
from patent_pipelines.linear.hinge import solve_squared_hinge
from patent_pipelines.linear.logistic import solve_logistic
from patent_pipelines.linear.weights import by_feature
from tests.builders import random_rows

# The last features are of one row each.
MATRIX = hstack([random_rows(120, 30), eye_array(120, 40, dtype=np.float32) / 2], "csr")
ROWS = np.arange(0, 120, 2)
POSITIVE = (MATRIX @ np.random.default_rng(1).normal(size=(70, 35)) > 0.3)[ROWS]


@pytest.fixture(autouse=True, params=[0, problem.MOST_COPIED], ids=["in place", "copied"])
def layout(request, monkeypatch):
    monkeypatch.setattr(problem, "MOST_COPIED", request.param)


def hinge(**options):
    options = {"cost": 1.0, "passes": 300, "prune": 0, "random": np.random.default_rng(0)} | options
    blocks = solve_squared_hinge(problem.Problem.of(MATRIX, ROWS), POSITIVE, **options)
    return by_feature(blocks, 70).toarray().T


@pytest.mark.parametrize("cost", [0.1, 1.0, 30.0])
def test_logistic_regression_equals_scikit_learns(cost):
    ours = solve_logistic(
        problem.Problem.of(MATRIX, ROWS),
        POSITIVE[:, 0],
        cost=cost,
        tolerance=1e-5,
        prune=0,
        random=np.random.default_rng(0),
    )
    theirs = LogisticRegression(C=cost, solver="liblinear", tol=1e-9).fit(
        MATRIX[ROWS], POSITIVE[:, 0]
    )
    np.testing.assert_allclose(
        by_feature([ours], 70).toarray()[:, 0], [*theirs.coef_[0], *theirs.intercept_], atol=2e-3
    )


def test_siblings_solved_together_equal_scikit_learns_separate_svms():
    for ours, positive in zip(
        hinge(intercept_prior=0, intercept_freedom=1), POSITIVE.T, strict=True
    ):
        theirs = LinearSVC(tol=1e-9).fit(MATRIX[ROWS], positive)
        np.testing.assert_allclose(ours, [*theirs.coef_[0], *theirs.intercept_], atol=1e-3)


def test_the_default_intercept_is_drawn_stiffly_towards_minus_one():
    rows, signs = MATRIX[ROWS].toarray(), np.where(POSITIVE[:, 3], 1, -1)

    def objective(w):
        losses = np.maximum(0, 1 - signs * (rows @ w[:-1] + w[-1])) ** 2
        return losses.sum() + (w[:-1] @ w[:-1] + (w[-1] + 1) ** 2 / 0.1) / 2

    np.testing.assert_allclose(hinge()[3], minimize(objective, np.zeros(71)).x, atol=1e-3)


def test_pruning_drops_small_weights_but_no_intercept():
    full, pruned = hinge(), hinge(prune=0.9)
    assert pruned.dtype == np.float32
    np.testing.assert_array_equal(pruned[:, :-1], full[:, :-1] * (abs(full[:, :-1]) > 0.9))
    np.testing.assert_array_equal(pruned[:, -1], full[:, -1])
