from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from patent_pipelines.errors import InputError
from patent_pipelines.ranking.narrowing import narrowed
from patent_pipelines.scheme.branches import allowed, branch_of, heirs
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scores import Scores
from tests.builders import codes

SYMBOLS = ["A61B5/00", "A61B5/02", "A61B5/021", "A61B5/08", "A61B50/10", "G06F1/04"]


@pytest.fixture
def scheme():
    """A61B5/021 lies under A61B5/02."""
    flat = Scheme.empty("ipc").including(codes([SYMBOLS]))
    parents, (upper, lower) = flat.labels["parent"].to_numpy().copy(), flat.deepest(SYMBOLS[1:3])
    parents[lower] = upper
    return replace(flat, labels=flat.labels.set_column(2, "parent", pa.array(parents)), edition="1")


@pytest.mark.parametrize(
    ("keep", "exclude", "left"),
    [
        (["a61b 5"], [], SYMBOLS[:4]),
        (["A61B5/02"], [], SYMBOLS[1:3]),
        (["A"], ["A61B5/00"], ["A61B50/10"]),
        ([], ["A61"], ["G06F1/04"]),
        (["A61B5/08", "G"], ["A61B"], ["A61B5/08", "G06F1/04"]),
    ],
)
def test_the_deepest_branch_decides_and_the_levels_above_stay(scheme, keep, exclude, left):
    found = allowed(scheme, keep, exclude)
    assert np.array(SYMBOLS)[found[scheme.deepest(SYMBOLS)]].tolist() == left
    assert found[scheme.ancestors[scheme.deepest(left)]].all()


def test_a_wrong_or_empty_branch_is_named(scheme):
    with pytest.raises(InputError, match="'medicine' is no IPC symbol"):
        branch_of("medicine", "ipc")
    with pytest.raises(InputError, match="knows no symbol"):
        allowed(scheme, ["H"], [])


@pytest.mark.parametrize(
    ("gone", "expected"),
    [
        (["A61B5/021"], {"A61B5/02": 1 - 0.5 * 0.8, "A61B50/10": 0.3, "A61B5/08": 0.1}),
        (["A61B5/021", "A61B5/02"], {"A61B5/00": 0.6, "A61B50/10": 0.3, "A61B5/08": 0.1}),
        (["A61B50/00", "A61B50/10"], {"A61B5/021": 0.5, "A61B5/02": 0.2, "A61B5/08": 0.1}),
    ],
)
def test_a_withdrawn_subgroup_leaves_its_probability_to_its_live_ancestor(scheme, gone, expected):
    symbols = np.array(scheme.labels["symbol"].to_pylist())
    labels = scheme.deepest(["A61B5/021", "A61B50/10", "A61B5/02", "A61B5/08"])
    chances = Scores(labels[None], np.array([[0.5, 0.3, 0.2, 0.1]]))
    left = narrowed(chances, heirs(scheme, np.isin(symbols, gone)))
    assert symbols[left.labels[left.listed]].tolist() == list(expected)
    assert left.values[left.listed] == pytest.approx(list(expected.values()))
