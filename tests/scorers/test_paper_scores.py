"""Equations 1 to 4 of the CPC paper, on cases small enough to work out on paper."""

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from patent_pipelines.scorers.citations import CitationOptions, CitationScorer
from patent_pipelines.scorers.hierarchy import HierarchyOptions, HierarchyScorer, balanced_sample
from tests.builders import examples, random_rows, sparse


def candidates(known, level, *symbols):
    return np.tile(known.batch.scheme.numbers(level, symbols), (len(known.batch), 1))


def with_chances(known, chances):
    """A scorer whose nodes give fixed probabilities, by (depth, symbol)."""
    scorer = HierarchyScorer(HierarchyOptions()).fit(known)
    nodes = known.batch.scheme.labels.take(scorer.nodes_).to_pylist()
    weights = np.zeros(scorer.weights_.shape)
    weights[-1] = [logit(chances.get((node["level"], node["symbol"]), 0.5)) for node in nodes]
    scorer.weights_ = sparse(weights)
    return scorer


def test_leaf_and_path_scores_at_subclass_level():
    known = examples([["H01C"], ["G06F"]])
    chances = {("section", "H"): 0.8, ("class", "H01"): 0.4, ("subclass", "H01C"): 0.2}
    scorer = with_chances(known, chances)
    scores = scorer.score(known.batch, "subclass", candidates(known, "subclass", "H01C", "G06F"))
    np.testing.assert_allclose(scores["leaf"][0], [0.2, 0.5], rtol=1e-5)
    # The cube root of 0.8 × 0.4 × 0.2 = 0.064.
    np.testing.assert_allclose(scores["path"][0], [0.4, 0.5], rtol=1e-5)


def test_the_path_to_a_subgroup_has_five_nodes():
    known = examples([["H01C3/08"], ["G06F"]], level="subgroup")
    scorer = with_chances(known, {("group", "H01C3/00"): 1 / 64})
    scores = scorer.score(known.batch, "subgroup", candidates(known, "subgroup", "H01C3/08"))
    # The fifth root of (1/2)^4 × 1/64 = 1/1024.
    np.testing.assert_allclose(scores["path"][0], [0.25], rtol=1e-5)


def test_a_node_is_a_logistic_regression_on_the_documents_labelled_at_its_level():
    labels = [["H01C3/08"]] * 10 + [["H01C7/00"]] * 10 + [["H01C"]] * 10
    known = examples(labels, "group", random_rows(30, 12))
    scorer = HierarchyScorer(HierarchyOptions(tolerance=1e-5, prune=0)).fit(known)
    ours = scorer.score(known.batch, "group", candidates(known, "group", "H01C3/00"))["leaf"]
    theirs = LogisticRegression(solver="liblinear", tol=1e-9).fit(
        known.batch.ngrams[:20], [1] * 10 + [0] * 10
    )
    np.testing.assert_allclose(
        ours[:, 0], theirs.predict_proba(known.batch.ngrams)[:, 1], atol=1e-3
    )


def test_negatives_are_undersampled_to_the_number_of_positives():
    labelled, seen = np.arange(0, 40, 2), set()
    for seed in range(40):
        rows = balanced_sample(labelled[:6], labelled, np.random.default_rng(seed))
        assert rows[:6].tolist() == labelled[:6].tolist()
        assert len(set(rows)) == len(rows) == 12
        seen |= set(rows[6:])
    assert seen == set(labelled[6:])
    assert sorted(balanced_sample(labelled[:15], labelled, np.random.default_rng(0))) == list(
        labelled
    )


def test_citation_scores_count_cited_patents_and_span_zero_to_one():
    cited = [["A01B1/00", "A01B3/00"], ["A01B", "G06F"], ["A01B", "G06F", "H01C"], ["A01B"]]
    cites = [[1, 1, 0, 1], [1, 1, 1, 1], [0, 0, 0, 0], [0, 0, 1, 0]]
    known = examples([["A01B"], ["G06F"], ["H01C"], ["A01B"]], cited=cited, cites=cites)
    scorer = CitationScorer(CitationOptions()).fit(known)
    asked = candidates(known, "subclass", "A01B", "G06F", "H01C")
    expected = [
        [1, 1 / 3, 0],  # Counts 3, 1, 0: two codes of one patent count once.
        [1, 1 / 3, 0],  # Counts 4, 2, 1: the least is subtracted.
        [np.nan] * 3,  # No citations: missing, not zero.
        [0, 0, 0],  # Counts 1, 1, 1: nothing stands out.
    ]
    np.testing.assert_allclose(
        scorer.score(known.batch, "subclass", asked)["citations"], expected, rtol=1e-6
    )
    assert scorer.top(known.batch, "subclass", 3).labels[0].tolist() == [*asked[0, :2], -1]
