"""Each archive holds a synthetic corpus, its classifier and its answers, as one format stored them.

An archive is never made again: a new format version adds one.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest
import torch

from patent_pipelines.classifier import Classifier
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.model_folder import FORMAT_VERSION


@pytest.mark.parametrize("version", range(3, FORMAT_VERSION + 1))
def test_what_every_format_stored_opens_and_answers_as_it_did(tmp_path, version, monkeypatch):
    # The stored answers are those of a machine without bfloat16 or AVX2.
    monkeypatch.setattr("patent_pipelines.lightxml.encoder.precision", lambda: torch.float32)
    monkeypatch.setattr("patent_pipelines.lightxml.encoder.can_quicken", lambda: False)
    shutil.unpack_archive(Path(__file__).with_name(f"format_{version}.zip"), tmp_path)
    classifier = Classifier.load(tmp_path / "classifier")
    answers = classifier.predict(
        Corpus.load(tmp_path / "corpus").table(classifier.featuriser.columns)
    )
    expected = pd.read_parquet(tmp_path / "predictions.parquet")
    # Lower ranks lie so close together that another processor may swap them.
    answers, expected = (
        rows.query("rank == 1").reset_index(drop=True) for rows in (answers, expected)
    )
    pd.testing.assert_frame_equal(answers, expected, atol=1e-3)
