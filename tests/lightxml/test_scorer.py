import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer, BertModel

from patent_pipelines.cache import Cache, Workspace
from patent_pipelines.errors import CapacityError, InputError
from patent_pipelines.features.excerpts import Texts
from patent_pipelines.lightxml.encoder import Encoder
from patent_pipelines.lightxml.options import (
    ENGLISH_ENCODER,
    MULTILINGUAL_ENCODER,
    LightXMLOptions,
    default_encoder,
)
from patent_pipelines.lightxml.syllabus import Syllabus
from patent_pipelines.lightxml.vocabulary import important_words
from patent_pipelines.memory import MEMORY_VARIABLE
from patent_pipelines.metrics import ranking_metrics
from patent_pipelines.neural.pretrained import save_pretrained
from patent_pipelines.scorers.lightxml import LightXMLScorer
from patent_pipelines.storage import MODEL_FILES, folder_digest
from tests.builders import pretrained, training_set


@pytest.fixture(scope="module")
def features(tmp_path_factory, french_documents):
    """Every other document lacks claims, and the first hundred are extra."""
    table = french_documents.assign(claims=french_documents.claims[::2])
    fields = ("title", "abstract", "claims")
    return training_set(tmp_path_factory.mktemp("set"), table[100:], table[:100], fields=fields)


def trained(features, encoder, workspace=None, **options):
    settings = {"encoders": encoder, "fine_tune": False, "epochs": 2} | options
    return LightXMLScorer(LightXMLOptions(**settings), 0, workspace).fit(features.fit)


def afresh(batch):
    return replace(batch, texts=Texts(batch.texts.table))


@pytest.mark.parametrize("fine_tune", [False, True])
@pytest.mark.parametrize("mode", ["flat", "rank"])
def test_every_mode_learns_and_answers_alike_once_moved(
    features, encoder, tmp_path, mode, fine_tune
):
    options = {
        "cluster_size": 10,
        "clusters_recalled": 2,
        "batch_size": 32,
    }
    scorer = trained(features, encoder, mode=mode, fine_tune=fine_tune, epochs=12, **options)
    ranked = scorer.top(afresh(features.tune.batch), "subgroup", 5)
    # Guessing would give 0.06.
    assert ranking_metrics(ranked.labels, features.tune.targets("subgroup"))["p_at_1"] > 0.3
    scorer.save(tmp_path / "here")
    shutil.move(tmp_path / "here", tmp_path / "there")
    loaded = LightXMLScorer(scorer.options).load(tmp_path / "there", features.tune.levels)
    again = loaded.top(afresh(features.tune.batch), "subgroup", 5)
    np.testing.assert_array_equal(again.values, ranked.values)
    assert len(list((tmp_path / "there" / "encoders").iterdir())) == 1 + fine_tune


@pytest.mark.parametrize("fine_tune", [False, True])
def test_the_final_model_knows_a_label_that_only_tune_has(
    french_documents, encoder, tmp_path, fine_tune
):
    table = french_documents[:200].assign(split=["train"] * 150 + ["tune"] * 40 + ["test"] * 10)
    table["ipc"] = [
        ["D01F9/12"] if part == "tune" else ipc
        for part, ipc in zip(table.split, table.ipc, strict=True)
    ]
    features = training_set(
        tmp_path, table.assign(title=table.title.mask(table.split == "tune", "vent vent"))
    )
    held_out = trained(features, encoder, fine_tune=fine_tune)
    (new,) = features.tune.batch.scheme.numbers("subgroup", ["D01F9/12"])
    scorers = (held_out, held_out.refitted(features.both))
    assert [new in s.top(features.tune.batch, "subgroup", 1).labels for s in scorers] == [
        False,
        True,
    ]


def test_a_model_has_no_opinion_of_a_document_without_its_field(features, encoder):
    scorer, batch = trained(features, encoder), features.tune.batch
    signals = scorer.score(batch, "group", scorer.top(batch, "group", 5).labels)
    silent = np.isnan(signals["lightxml_claims"]).all(axis=1)
    assert silent.any() and (silent == batch.texts.table["claims"].is_null().to_numpy()).all()
    assert not np.isnan(signals["lightxml_abstract"]).any()


def test_the_scores_of_several_encoders_are_averaged(features, encoder, tmp_path):
    both = f"{encoder}+{shutil.copytree(encoder, tmp_path / 'other')}"
    committee, texts = trained(features, both).committees_[0], features.tune.batch.texts
    committee.members[1].heads.levels["group"].first.bias.data += 1
    labels = committee.top(texts, "group", 5).labels
    alone = [
        replace(committee, members=[m]).score(texts, "group", labels) for m in committee.members
    ]
    assert committee.score(texts, "group", labels) == pytest.approx(np.mean(alone, axis=0))
    assert (alone[1] > alone[0]).all()


def test_a_frozen_encoder_reads_no_text_twice(features, encoder, tmp_path, monkeypatch):
    trained(features, encoder, Workspace(Cache(tmp_path)))
    monkeypatch.setattr(Encoder, "encode", lambda *_: pytest.fail("It encoded again."))
    trained(features, encoder, Workspace(Cache(tmp_path)), mode="rank", oversample=True)


def test_checkpoints_are_chosen_on_the_sources_documents_whose_kin_is_untaught(
    french_documents, tmp_path
):
    table = french_documents.assign(family=(np.arange(600) // 2 + 1).astype(str))
    fit = training_set(tmp_path, table[100:], table[:100]).fit
    syllabus = Syllabus.of(fit, "abstract", LightXMLOptions(), 0, validate=True)
    kin, extra = (fit.batch.texts.table[name].to_numpy() for name in ("kin", "extra"))
    assert len(syllabus.validation) == (~extra).sum() // 10
    assert not extra[syllabus.validation].any()
    assert not set(kin[syllabus.validation]) & set(kin[syllabus.taught])


def test_the_fingerprint_follows_the_tokenizer_but_not_the_folder(encoder, tmp_path):
    copy = shutil.copytree(encoder, tmp_path / "copy")
    original = Encoder.fetch(encoder, 32).freeze().fingerprint
    assert Encoder.fetch(str(copy), 32).freeze().fingerprint == original
    (copy / "tokenizer.json").write_text(
        (copy / "tokenizer.json").read_text().replace("Lowercase", "NFC")
    )
    assert Encoder.fetch(str(copy), 32).freeze().fingerprint != original


def test_a_word_that_is_a_piece_of_others_keeps_its_vector():
    name = pretrained(MULTILINGUAL_ENCODER)
    before, after = (Encoder.fetch(name, 32, words) for words in ([], ["énergie", "versoir"]))
    old, new = (each.model.get_input_embeddings().weight for each in (before, after))
    assert len(after.tokenizer) == len(before.tokenizer) + 1
    assert old[: len(before.tokenizer)].equal(new[: len(before.tokenizer)])


def test_the_vocabulary_gains_telling_words_that_were_cut_up(features, encoder):
    words = important_words(features.fit, "abstract", 200, 0)
    assert {"sillon", "lithium"} <= set(words) and not {"exemple", "boîtier"} & set(words)
    before, after = (Encoder.fetch(encoder, 32, added) for added in ([], ["éolienne", "vent"]))
    assert [len(each.tokens(["vent éolienne"])[0]) for each in (before, after)] == [5, 4]
    table = after.model.get_input_embeddings().weight.detach()
    pieces = before.tokens(["éolienne"])[0][1:-1].tolist()
    assert table[-1] == pytest.approx(table[pieces].mean(dim=0))
    assert len(table) == len(before.tokenizer) + 1


def test_the_default_encoder_follows_the_sources_language(features, french_documents, tmp_path):
    english = training_set(tmp_path, french_documents.assign(lang="en"))
    chosen = [default_encoder(each.fit.batch.texts) for each in (features, english)]
    assert chosen == [MULTILINGUAL_ENCODER, ENGLISH_ENCODER]


def test_a_folder_that_is_no_model_is_named(encoder, tmp_path):
    shutil.copytree(encoder, tmp_path / "mute", ignore=shutil.ignore_patterns("tokenizer*"))
    for folder in (tmp_path, tmp_path / "mute", tmp_path / "absent"):
        with pytest.raises(InputError, match=f"Cannot load the model {folder}"):
            Encoder.fetch(str(folder), 32)


def test_a_wrong_second_encoder_stops_before_the_first_trains(
    features, encoder, tmp_path, monkeypatch
):
    monkeypatch.setattr(Encoder, "encode", lambda *_: pytest.fail("It began to train."))
    with pytest.raises(InputError, match="Cannot load"):
        trained(features, f"{encoder}+{tmp_path}")


def test_a_checkpoint_without_a_pooler_is_stored_alike_each_time(encoder, tmp_path):
    bare = BertModel.from_pretrained(encoder, add_pooling_layer=False)
    save_pretrained(bare, AutoTokenizer.from_pretrained(encoder), tmp_path / "bare")
    stored = [tmp_path / "first", tmp_path / "second"]
    for folder in stored:
        Encoder.fetch(str(tmp_path / "bare"), 128).freeze().save(folder)
    assert len({folder_digest(next(each.iterdir()), MODEL_FILES) for each in stored}) == 1


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU says itself when it is full")
def test_fine_tuning_that_will_not_fit_is_refused_until_the_batch_is_smaller(
    features, encoder, monkeypatch
):
    monkeypatch.setenv(MEMORY_VARIABLE, "0.71")
    trained(features, encoder, fine_tune=True, epochs=1, batch_size=8)
    monkeypatch.setattr(Encoder, "encode", lambda *_: pytest.fail("It began to train."))
    with pytest.raises(CapacityError, match=r"lower lightxml\.batch_size"):
        trained(features, encoder, fine_tune=True, batch_size=256)
