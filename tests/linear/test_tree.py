import numpy as np
import pytest
from scipy.sparse import csr_array, eye_array
from scipy.special import expit

from patent_pipelines.linear.clustering import cluster_labels, halvings_for, label_vectors
from patent_pipelines.linear.margins import chosen_margins
from patent_pipelines.linear.tree import LabelTree, TreeOptions
from patent_pipelines.parallel import WORKERS_VARIABLE
from tests.builders import random_rows, sparse

MATRIX = random_rows(300, 40)
TARGETS = sparse(np.random.default_rng(0).random((300, 77)) < 0.03 * (np.arange(77) != 5))
TARGETS = TARGETS[:, [*range(70), 0, 0, 0, 1, 2, 3, 4]]


def by_hand(tree):
    """(documents, labels): the product of chances along each leaf's path, densely."""
    weights = tree.weights.toarray()
    chances = expit(4 * (MATRIX @ weights[:-1] + weights[-1] + 0.3))
    paths = {0: np.ones(300)}
    for parent in range(len(tree.children) - 1):
        for child in range(tree.children[parent], tree.children[parent + 1]):
            paths[child] = paths[parent] * chances[:, child - 1]
    scores = np.full((300, 77), np.nan)
    for leaf, labels in enumerate(np.split(tree.labels, tree.twins[1:-1]), len(tree.children) - 1):
        scores[:, labels] = paths[leaf][:, None]
    return scores


@pytest.mark.parametrize("width", [2, 3, 4, 9, 70, 1024])
def test_a_wide_beam_and_direct_scoring_both_give_the_path_products(width):
    tree = LabelTree.fit(MATRIX, TARGETS, TreeOptions(width=width), seed=0)
    expected = by_hand(tree)
    assert np.diff(tree.children).max() <= width
    candidates = np.tile(np.random.default_rng(0).permutation(np.arange(-1, 80)), (300, 1))
    padded = np.hstack([expected, np.full((300, 4), np.nan)])
    np.testing.assert_allclose(tree.score(MATRIX, candidates), padded[:, candidates[0]], rtol=1e-3)

    top = tree.top(MATRIX, 80, beam=100)
    np.testing.assert_allclose(top.values[:, :76], -np.sort(-expected)[:, :76], rtol=1e-3)
    assert top.listed.sum(axis=1).tolist() == [76] * 300
    narrow = tree.top(MATRIX, 2, beam=2)
    np.testing.assert_allclose(
        narrow.values, np.take_along_axis(expected, narrow.labels, 1), rtol=1e-3
    )


@pytest.mark.parametrize(("distinct", "width"), [(1, 2), (3, 2), (5, 16)])
def test_labels_of_the_same_documents_share_a_leaf(distinct, width):
    tree = LabelTree.fit(MATRIX, TARGETS[:, np.arange(60) % distinct], TreeOptions(width=width), 0)
    leaves = np.split(tree.labels, tree.twins[1:-1])
    assert sorted(map(list, leaves)) == [list(range(n, 60, distinct)) for n in range(distinct)]
    assert tree.top(MATRIX, 60, beam=5).listed.all()


def test_a_few_models_are_found_among_a_features_many_weights():
    weights, models = random_rows(41, 2000, seed=1), np.tile([1999, -1, 0, 700, 0], (300, 1))
    expected = (MATRIX @ weights[:-1].toarray() + weights[-1:].toarray())[:, models[0]]
    found = chosen_margins(MATRIX, weights, models.astype(np.int32))
    np.testing.assert_allclose(found, expected * (models >= 0), rtol=1e-4)


def test_weights_that_wait_on_disk_give_the_same_tree(tmp_path, monkeypatch):
    monkeypatch.setattr("patent_pipelines.linear.weights.MOST_HELD", 500)
    held, spilled = (
        LabelTree.fit(MATRIX, TARGETS, TreeOptions(width=9), 0, folder).weights
        for folder in (None, tmp_path)
    )
    assert held.nnz > 1000 and not (held != spilled).nnz


def test_the_result_does_not_depend_on_the_number_of_workers(monkeypatch):
    results = []
    for workers in "14":
        monkeypatch.setenv(WORKERS_VARIABLE, workers)
        results.append(LabelTree.fit(MATRIX, TARGETS, TreeOptions(width=4), 0).top(MATRIX, 5, 3))
    np.testing.assert_array_equal(results[0].values, results[1].values)
    np.testing.assert_array_equal(results[0].labels, results[1].labels)


def test_as_many_labels_as_the_cpc_has_are_learned():
    """Each label has one document, whose words name its topic, its theme and itself."""
    labels = np.arange(260_000, dtype=np.int32)
    words = np.column_stack([labels // 2048, 200 + labels // 64, 5000 + labels]).ravel()
    matrix = csr_array((np.full(len(words), 3**-0.5, np.float32), (labels.repeat(3), words)))
    targets = eye_array(len(labels), dtype=np.float32, format="csr")
    tree = LabelTree.fit(matrix, targets, TreeOptions(width=128), seed=0)
    assert (tree.top(matrix[::500], 1, beam=10).labels[:, 0] == labels[::500]).mean() > 0.9


def test_clusters_are_balanced_and_hold_every_label_once():
    clusters = cluster_labels(random_rows(101, 20), sparse(np.eye(101)), halvings=3, seed=0)
    assert sorted(map(len, clusters)) == [12] * 3 + [13] * 5
    assert sorted(np.concatenate(clusters)) == list(range(101))


def test_similar_labels_share_a_cluster():
    topics = np.tile(np.eye(2), (10, 1)) + np.random.default_rng(0).random((20, 2)) / 5
    clusters = cluster_labels(sparse(topics), sparse(np.eye(20)), 1, 0)
    assert sorted(set(cluster % 2) == {0} for cluster in clusters) == [False, True]


def test_a_label_is_the_unit_sum_of_its_documents_strongest_terms():
    vectors = label_vectors(sparse([[3, 1, 0], [0, 1, 4]]), sparse([[1, 1]]), terms=2)
    np.testing.assert_allclose(vectors.toarray(), [[0.6, 0, 0.8]])


@pytest.mark.parametrize(("labels", "clusters"), [(100, 1), (101, 2), (6788, 128), (48932, 512)])
def test_halving_stops_at_the_largest_size(labels, clusters):
    assert 2 ** halvings_for(labels, 100) == clusters
