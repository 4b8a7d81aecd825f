import numpy as np

from patent_pipelines.scores import Scores, union

FIRST = Scores(np.array([[7, 2], [4, -1]]), np.array([[0.9, 0.0], [0.5, np.nan]]))


def test_a_union_lists_each_label_once():
    second = Scores(np.array([[2, 3], [-1, -1]]), np.zeros((2, 2)))
    assert union([FIRST, second]).tolist() == [[2, 3, 7], [4, -1, -1]]


def test_missing_is_not_zero():
    found = FIRST.at(np.array([[2, 4, 7], [7, -1, 4]]))
    np.testing.assert_array_equal(found, [[0.0, np.nan, 0.9], [np.nan, np.nan, 0.5]])
