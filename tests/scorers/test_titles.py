import numpy as np
import pandas as pd
import pytest

from patent_pipelines.corpus.schema import conform
from patent_pipelines.scheme.titles import subjects
from patent_pipelines.scorers.titles import TitleOptions, TitleScorer
from tests.builders import patents, titled_scheme, training_set

TITLES = {
    "F03D": "WIND MOTORS",
    "F03D1/00": "Rotors {with a horizontal axis} (kites (tethered) B64C31/06; sails F03D5/00)",
    "F03D1/06": "with feathering vanes",
    "F03D3/00": "Towers (lattice work)",
    "B64C31/06": "Kites",
}


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    table = patents(30).rename(columns={"cpc": "ipc"})
    return training_set(tmp_path_factory.mktemp("titles"), table, titles=TITLES)


def batch_of(features, text):
    return features.fit.featuriser.transform(conform(pd.DataFrame({"lang": ["en"], "title": text})))


def test_cross_references_go_and_other_brackets_stay():
    assert set(subjects(titled_scheme(TITLES)).to_pylist()) == {
        "",
        "wind motors",
        "rotors with a horizontal axis",
        "with feathering vanes",
        "towers lattice work",
        "kites",
    }


@pytest.mark.parametrize(
    ("level", "symbol"), [("subclass", "F03D"), ("group", "F03D1/00"), ("subgroup", "F03D1/06")]
)
def test_words_that_no_training_document_has_lead_to_their_symbol(features, level, symbol):
    batch, scorer = batch_of(features, "Feathering vane"), TitleScorer(TitleOptions())
    best = scorer.fit(features.fit).top(batch, level, 10)
    assert best.labels[0, 0] == batch.scheme.numbers(level, [symbol])
    assert best.listed.sum() == 1
    np.testing.assert_allclose(scorer.score(batch, level, best.labels)["titles"], best.values, 1e-5)


def test_a_subgroup_inherits_its_ancestors_words_but_not_what_they_refer_elsewhere(features):
    scorer = TitleScorer(TitleOptions()).fit(features.fit)
    labels = features.fit.batch.scheme.numbers("subgroup", ["F03D1/06", "B64C31/06"])[None]
    wind, kite = (
        scorer.score(batch_of(features, text), "subgroup", labels)["titles"][0] > 0
        for text in ("wind", "kite")
    )
    assert wind.tolist() == [True, False] and kite.tolist() == [False, True]


def test_without_titles_it_is_left_out(tmp_path):
    bare = training_set(tmp_path, patents(30).rename(columns={"cpc": "ipc"}))
    assert not TitleScorer(TitleOptions()).applies(bare.fit)
