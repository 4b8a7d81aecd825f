import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

from patent_pipelines.linear import neighbours
from patent_pipelines.linear.neighbours import PENALTY, Neighbours, weightiest
from patent_pipelines.linear.vectors import unit
from tests.builders import random_rows, sparse


def by_terms(queries, known, k):
    kept = weightiest(known)
    return Neighbours.by_terms(queries, kept, kept.T.tocsr(), k)


def test_the_neighbours_are_the_nearest():
    known, queries = random_rows(200, 60), random_rows(300, 60, seed=1)
    cosines = (queries @ known.T).toarray()
    found = by_terms(queries, known, 5)
    assert found.cosines == pytest.approx(-np.sort(-cosines)[:, :5], abs=1e-5)
    assert found.cosines == pytest.approx(np.take_along_axis(cosines, found.rows, 1), abs=1e-5)


def test_with_every_document_as_a_neighbour_the_votes_are_ridge_regression():
    random = np.random.default_rng(0)
    known, queries = (sparse(unit(random.random((n, 20)) ** 4 + 0.01)) for n in (30, 4))
    labels = random.random((30, 6)) < 0.3
    expected = KernelRidge(alpha=PENALTY).fit(known, 1.0 * labels).predict(queries).clip(0, 1)
    fitted, _ = by_terms(queries, known, 40).votes(sparse(labels))
    assert fitted.toarray() == pytest.approx(expected, abs=1e-4)


def test_a_document_without_known_terms_has_no_neighbours():
    found = by_terms(sparse(np.zeros((1, 8))), random_rows(10, 8), 3)
    assert (found.rows == -1).all() and not found.votes(sparse(np.eye(10)))[1].nnz


def test_the_search_in_blocks_is_exact(monkeypatch):
    monkeypatch.setattr(neighbours, "VECTORS_AT_ONCE", 7)
    vectors = unit(np.random.default_rng(0).normal(size=(60, 8)))
    found = Neighbours.by_vectors(vectors[:10], vectors[10:], 9)
    assert (found.rows == np.argsort(-vectors[:10] @ vectors[10:].T)[:, :9]).all()


def test_a_long_document_keeps_its_weightiest_terms(monkeypatch):
    monkeypatch.setattr(neighbours, "TERMS_KEPT", 2)
    assert weightiest(sparse([[1, 4, 2, 3]])).toarray()[0] == pytest.approx([0, 0.8, 0, 0.6])
