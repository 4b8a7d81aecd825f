import numpy as np
import pytest

from patent_pipelines.ranking.cutoffs import (
    ExpectedCutoff,
    LinearCutoff,
    SelectiveCutoff,
    ThresholdCutoff,
    TreeCutoff,
)
from patent_pipelines.ranking.label_count import count_numbers
from patent_pipelines.scores import Scores
from tests.builders import examples, sparse

SUBCLASSES = ["A01B", "B60L", "C02F", "E04B", "G06F", "H01C"]


@pytest.mark.parametrize(
    ("symbols", "scores", "kept"),
    [
        ("A01B B60L C02F E04B", [0.9, 0.8, 0.3, 0.2], [1, 1, 0, 0]),
        ("A01B B60L C02F E04B", [0.9, 0.4, 0.3, 0.2], [1, 0, 0, 0]),
        # The drop keeps three, but G06F comes alone and A01B with 2.5 labels on average.
        ("B60L G06F C02F E04B", [0.9, 0.8, 0.7, 0.2], [1, 0, 1, 0]),
        ("B60L C02F A01B E04B", [0.9, 0.8, 0.7, 0.2], [1, 1, 0, 0]),
        ("G06F", [0.1], [1]),
    ],
)
def test_the_selective_cutoff(symbols, scores, kept):
    known = examples([["A01B", "B60L", "C02F", "E04B"], ["A01B"], ["G06F"]])
    ranked = Scores(
        known.batch.scheme.numbers("subclass", symbols.split())[None], np.array([scores])
    )
    assert SelectiveCutoff("subclass").fit(known).select(ranked, None)[0].tolist() == kept


@pytest.mark.parametrize("seed", range(5))
def test_the_threshold_is_the_best_of_all(seed):
    random = np.random.default_rng(seed)
    ranked = Scores(np.zeros((40, 6), np.int32), np.float32(random.random((40, 6)).round(1))).top()
    hits = random.random((40, 6)) < ranked.values**2

    def f1(selected):
        return 2 * hits[selected].sum() / (selected.sum() + 100)

    best = max(f1((ranked.values >= t) | (np.arange(6) == 0)) for t in [*ranked.values.flat, 2])
    assert f1(ThresholdCutoff("subclass").tuned(ranked, hits, 100).select(ranked, None)) == best


@pytest.mark.parametrize("seed", range(3))
def test_no_threshold_has_a_better_expected_f1(seed):
    chances = np.random.default_rng(seed).random((60, 8)) ** 3
    ranked, true = Scores(np.zeros((60, 8), np.int32), chances).top(), int(chances.sum()) + 20

    def expected_f1(selected):
        return 2 * ranked.values[selected].sum() / (selected.sum() + true)

    best = max(expected_f1((ranked.values >= t) | (np.arange(8) == 0)) for t in chances.flat)
    tuned = ExpectedCutoff("subclass").tuned(ranked, None, true)
    assert expected_f1(tuned.select(ranked, None)) == pytest.approx(best)


def test_the_count_features_are_the_papers():
    cited = [SUBCLASSES[:1], SUBCLASSES[:2], SUBCLASSES]
    known = examples(
        [["A01B"]] * 2, cited=cited, cites=[[1, 1, 1], [0, 0, 0]], numbers=[[20, 3], [5, np.nan]]
    )
    expected = [[20, 3, 3, 2, 1, 6, np.sqrt(7)], [5, *[np.nan] * 6]]
    np.testing.assert_allclose(count_numbers(known.batch, "subclass"), expected)


@pytest.mark.parametrize("cutoff", [LinearCutoff, TreeCutoff])
@pytest.mark.parametrize("clue", ["claims", "ngrams", "citations"])
def test_the_number_of_labels_is_learned_from_any_feature(cutoff, clue):
    sizes = np.tile([1, 2, 3, 5], 50)
    clues = {
        "claims": {"numbers": np.column_stack([4 * sizes, np.full(200, np.nan)])},
        "ngrams": {"ngrams": sparse(np.eye(6)[sizes])},
        "citations": {"cited": [SUBCLASSES[:n] for n in range(6)], "cites": np.eye(6)[sizes]},
    }
    known = examples([SUBCLASSES[:size] for size in sizes], **clues[clue])
    fitted = cutoff("subclass").fit(known)
    ranked = Scores(np.zeros((200, 6), np.int32), np.zeros((200, 6)))
    assert fitted.select(ranked, fitted.expect(known.batch)).sum(axis=1).tolist() == sizes.tolist()


def test_the_tree_is_not_pulled_up_by_outliers_as_the_line_is():
    labels = [SUBCLASSES[:1]] * 8 + [SUBCLASSES] * 2
    known = examples(labels, ngrams=sparse(np.ones((10, 1))))
    assert set(LinearCutoff("subclass").fit(known).expect(known.batch)) == {2}
    assert set(TreeCutoff("subclass").fit(known).expect(known.batch)) == {1}
