import shutil
from dataclasses import replace

import pandas as pd
import pytest

from patent_pipelines import Classifier
from patent_pipelines.errors import InputError, StorageError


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
    replace(classifier, manifest=classifier.manifest | {"format_version": 99}).save(
        tmp_path / "model"
    )
    with pytest.raises(StorageError, match="newer format"):
        Classifier.load(tmp_path / "model")
    (tmp_path / "model" / "ngrams" / "idf.npy").unlink()
    with pytest.raises(StorageError, match="incomplete"):
        Classifier.load(tmp_path / "model")


def test_the_index_gives_the_ids_and_unneeded_columns_are_not_judged(classifier):
    documents = pd.DataFrame({"title": ["Pump", "Valve"], "date": "01/02/2020"}, index=[7, 3])
    assert classifier.predict(documents).id.unique().tolist() == ["7", "3"]
    with pytest.raises(InputError, match="takes a table"):
        classifier.predict("A pump")
