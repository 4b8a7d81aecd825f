import shutil
from dataclasses import replace

import pandas as pd
import pytest

from patent_pipelines import Classifier
from patent_pipelines.errors import InputError, ParameterError, StorageError
from patent_pipelines.ranking.judge import Judge
from patent_pipelines.scheme.symbols import DEPTHS, path


@pytest.fixture
def classifier(demo):
    return Classifier.load(demo.data / "06_models" / "cpc_sparse")


def test_a_moved_copy_answers_as_the_evaluation_did(demo, classifier, demo_documents, tmp_path):
    classifier.save(tmp_path / "saved")
    shutil.move(tmp_path / "saved", tmp_path / "moved")
    expected = demo.predictions()
    tested = demo_documents[demo_documents.id.isin(expected.id)].drop(columns=["cpc", "ipc"])
    pd.testing.assert_frame_equal(Classifier.load(tmp_path / "moved").predict(tested), expected)
    assert {p.suffix for p in (tmp_path / "moved").rglob("*") if p.is_file()} == {
        ".json",
        ".npy",
        ".parquet",
    }


def test_a_bare_abstract_is_enough_and_every_level_answers(classifier):
    answers = classifier.predict(
        pd.DataFrame({"abstract": ["A tractor with a plough and a furrow share."]})
    )
    best = answers[answers["rank"] == 1]
    assert best.symbol.tolist() == ["A01B", "A01B15/00", "A01B15/02"]
    assert best.selected.all()
    assert set(answers.id) == {"0"}


def test_a_document_without_text_is_named_and_not_guessed(classifier):
    documents = pd.DataFrame({"id": ["full", "blank"], "title": ["Wind turbine", " "]})
    with pytest.warns(UserWarning, match="blank"):
        assert set(classifier.predict(documents).id) == {"full"}
    with pytest.raises(InputError, match="no title or abstract or claims"):
        classifier.predict(documents[1:])


def test_a_missing_damaged_or_newer_folder_is_explained(classifier, tmp_path):
    with pytest.raises(StorageError, match="not a classifier"):
        Classifier.load(tmp_path)
    classifier.save(tmp_path / "model")
    (tmp_path / "model" / "manifest.json").write_text('{"format_version": 99}')
    with pytest.raises(StorageError, match="newer format"):
        Classifier.load(tmp_path / "model")
    classifier.save(tmp_path / "model")
    weights = tmp_path / "model" / "ngrams" / "idf.npy"
    for damage in (lambda: weights.write_bytes(weights.read_bytes()[:-1] + b"!"), weights.unlink):
        damage()
        with pytest.raises(StorageError, match=r"incomplete or damaged.*idf\.npy"):
            Classifier.load(tmp_path / "model")


def test_the_index_gives_the_ids_and_unneeded_columns_are_not_judged(classifier):
    documents = pd.DataFrame({"title": ["Pump", "Valve"], "date": "01/02/2020"}, index=[7, 3])
    assert classifier.predict(documents).id.unique().tolist() == ["7", "3"]
    with pytest.raises(InputError, match="takes a table"):
        classifier.predict("A pump")


def test_a_parent_is_never_less_likely_than_its_child(demo):
    rows = demo.predictions()
    chances = rows.set_index(["id", "level", "symbol"]).probability
    pairs = [
        (chances.get((row.id, DEPTHS[depth], path(row.symbol)[depth])), row.probability)
        for row in rows[rows.level != "subclass"].itertuples()
        for depth in [DEPTHS.index(row.level) - 1]
    ]
    shown = [parent >= child for parent, child in pairs if parent is not None]
    assert len(shown) > 500 and all(shown)


@pytest.mark.parametrize(
    "text",
    [
        "Preheat the oven, whisk the eggs with sugar and butter, and bake until golden.",
        "Die Erfindung betrifft eine Vorrichtung zum Schneiden von Papierbahnen.",
    ],
)
def test_a_text_from_elsewhere_is_flagged_doubted_and_referred(classifier, text):
    answers = classifier.predict(pd.DataFrame({"abstract": [text]}))
    assert answers.unfamiliar.all() and answers.probability.max() < 0.1
    assert answers.groupby("level").size().tolist() == [5, 5, 5]
    (decision,) = classifier.decide(answers, 0.5).itertuples()
    assert not decision.automatic and pd.isna(decision.symbol)


def test_a_stricter_precision_decides_less_and_less_deeply(demo, classifier):
    rows = demo.predictions()
    assert rows.unfamiliar.mean() < 0.1
    depths = [
        classifier.decide(rows, asked).level.map({name: n for n, name in enumerate(DEPTHS)})
        for asked in (0.5, 0.97, 0.9999)
    ]
    assert depths[0].sum() > depths[1].sum() and depths[2].isna().all()
    with pytest.raises(ParameterError, match="between 0 and 1"):
        classifier.decide(rows, 90)


def test_the_answers_do_not_depend_on_the_other_documents(classifier, demo_documents):
    together = classifier.predict(demo_documents[:30])
    alone = classifier.predict(demo_documents[7:8])
    expected = together[together.id == alone.id[0]].reset_index(drop=True)
    pd.testing.assert_frame_equal(alone, expected, atol=1e-4)


def test_a_model_that_is_replaced_while_it_loads_is_not_mixed(classifier, tmp_path, monkeypatch):
    classifier.save(tmp_path / "model")
    newer, load = (
        [replace(classifier, manifest=classifier.manifest | {"version": "new"})],
        Judge.load,
    )

    def load_after_a_run(*arguments):
        if newer:
            newer.pop().save(tmp_path / "model")
        return load(*arguments)

    monkeypatch.setattr(Judge, "load", load_after_a_run)
    assert Classifier.load(tmp_path / "model").fingerprint == "new"
