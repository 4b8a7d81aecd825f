import pandas as pd
import pytest

from patent_pipelines.corpus.schema import conform
from patent_pipelines.corpus.split import SplitOptions, Target, candidates, divide
from patent_pipelines.features.training import TrainingSet, write_training_set
from patent_pipelines.sources.schemes import scheme_for
from patent_pipelines.text.analyser import NgramOptions
from tests.builders import corpus_of, patents


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    """Every document cites every document, and the side file gives away all their codes."""
    folder = tmp_path_factory.mktemp("features")
    table = patents(12, split=["train"] * 8 + ["tune"] * 2 + ["test"] * 2)
    table.loc[8:9, "title"] += " tuneword"
    table.loc[10:, "title"] += " testword"
    table["cpc"] = [*table.cpc[:10], ["F03D1/06"], ["F03D1/06"]]
    side = pd.DataFrame({"id": [*table.id.str[:-2], "US5000000"], "cpc": [*table.cpc, ["G06F"]]})
    corpus = corpus_of(folder, table.assign(cites=[list(side.id + "A1")] * 12), cited_codes=side)
    target = Target(system="cpc", level="subclass", fields=("title",))
    split = divide(candidates(corpus, target), SplitOptions(), None, 0)
    scheme = scheme_for(corpus, "cpc", split.kin_of("test"))
    (folder / "features").mkdir()
    write_training_set(
        corpus, split, scheme, target, NgramOptions(bigrams=False), True, None, folder / "features"
    )
    return TrainingSet.load(folder / "features")


def test_tune_is_featurised_from_fit_alone(features):
    tune = features.fit.featuriser.transform(
        conform(patents(1, cites=[["US7000007", "US7000008"]]))
    )
    assert tune.ngrams.shape == (1, 4)
    assert features.both.batch.ngrams.shape == (10, 5)
    assert tune.cites.sum() == 1


def test_nothing_of_the_test_part_is_fitted(features):
    featuriser = features.both.featuriser
    assert featuriser.transform(conform(patents(1, title="testword"))).ngrams.nnz == 0
    assert sorted(featuriser.cited.keys) == ["US5000000", *(f"US700000{n}" for n in range(10))]
    assert "F03D" not in featuriser.scheme.labels["symbol"].to_pylist()


def test_a_document_that_cites_itself_does_not_see_its_codes(features):
    assert features.both.batch.cites.sum(axis=1).tolist() == [9 + 1] * 10
