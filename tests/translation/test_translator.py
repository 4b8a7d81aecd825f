from dataclasses import replace

import pandas as pd
import pytest
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, T5Config

from patent_pipelines.cache import Cache
from patent_pipelines.errors import CapacityError
from patent_pipelines.memory import MEMORY_VARIABLE
from patent_pipelines.neural.pretrained import load_pretrained, save_pretrained
from patent_pipelines.translation import tuning
from patent_pipelines.translation.decoding import generate_decoder
from patent_pipelines.translation.options import TranslationOptions
from patent_pipelines.translation.pairs import Pairs
from patent_pipelines.translation.prompts import Passage
from patent_pipelines.translation.translator import Translator


@pytest.fixture(scope="module")
def translator(t5, tmp_path_factory):
    folder = tmp_path_factory.mktemp("t5")
    save_pretrained(*load_pretrained(AutoModelForSeq2SeqLM, t5), folder)
    return Translator.load(folder, tmp_path_factory.mktemp("scratch"), beam=2)


def test_signs_formulas_and_french_letters_survive(translator):
    english = "1. The heart (12, 14a) is < 5 µm.\n2. A steroid with R1-C(=O)-OH and H₂O."
    (french,) = translator.translate([Passage(english)], Cache())
    for kept in ("1. Le ", "(12, 14a)", "< 5 µm", "\n2. ", "stéroïde", "R1-C(=O)-OH", "H₂O"):
        assert kept in french


def test_a_long_claim_loses_no_clause(translator):
    parts = "; ".join(f"a red door fixed to wall number {n}" for n in range(100, 160))
    (french,) = translator.translate([Passage(f"A house comprising: {parts}.")], Cache())
    assert sum(str(n) in french for n in range(100, 160)) == 60
    assert "porte" in french


@pytest.mark.parametrize("fault", [lambda ids: ids[-6:], lambda ids: ids[:4] * 9, lambda ids: []])
def test_a_clipped_or_looping_answer_is_replaced_by_those_of_its_halves(translator, fault):
    def decode(prompts):
        answers = zip(prompts, translator.decode(prompts), strict=True)
        return [fault(answer) if len(prompt) > 20 else answer for prompt, answer in answers]

    halves = ["The red house has a door and a roof, ", "and the garden has a tree and a dog."]
    expected = "".join(translator.translate(list(map(Passage, halves)), Cache()))
    assert replace(translator, decode=decode).translate([Passage("".join(halves))], Cache()) == [
        expected
    ]
    assert "maison" in expected and "chien" in expected


def test_no_sentence_is_translated_twice(translator, tmp_path):
    decoded = []

    def decode(prompts):
        decoded.extend(prompts)
        return translator.decode(prompts)

    counting = replace(translator, decode=decode)
    first = counting.translate(
        [Passage("The door (1) opens. The door (2) opens.")], Cache(tmp_path)
    )
    counting.translate([Passage("A cat. The door (3) opens. 42")], Cache(tmp_path))
    assert len(decoded) == 2
    assert "(1)" in first[0] and "(2)" in first[0]


def test_both_decoders_agree(translator, t5):
    slow = generate_decoder(load_pretrained(AutoModelForSeq2SeqLM, t5)[0], 2, beam=2)
    passages = [Passage(text) for text in ("The house is red.", "A door.", "The water is cold.")]
    answers = translator.translate(passages, Cache())
    assert answers == replace(translator, decode=slow).translate(passages, Cache())
    assert answers[0] == "La maison est rouge."


def test_every_variant_is_tuned_once_and_the_tags_steer_the_wording(t5, tmp_path, monkeypatch):
    """A tiny untrained T5 can tell the two sections apart by their tags alone."""
    torch.manual_seed(0)
    config = T5Config(
        d_model=32, d_kv=8, d_ff=32, num_layers=1, num_heads=4, decoder_start_token_id=0
    )
    tiny = AutoModelForSeq2SeqLM.from_config(config)
    save_pretrained(tiny, AutoTokenizer.from_pretrained(t5), tmp_path / "tiny")
    senses = {"A": "la cellule de la plante", "H": "une pile pour un moteur"}
    test = pd.DataFrame(
        {"en": "the cell", "fr": senses.values(), "ipc_section": list(senses), "text_type": "title"}
    )
    options = TranslationOptions(
        model=str(tmp_path / "tiny"), compare=True, learning_rate=0.02, batch_size=4, epochs=20
    )

    def write(name):
        (tmp_path / name).mkdir()
        pairs, cache = Pairs(pd.concat([test] * 8), test, {}), Cache(tmp_path / "cache")
        return tuning.write_translator(pairs, options, 0, cache, tmp_path / name)

    bleu = write("first")
    assert bleu["both"] == bleu["section"] == pytest.approx(100)
    assert max(bleu["untuned"], bleu["none"], bleu["type"]) < 70
    assert Translator.load(tmp_path / "first", tmp_path, 1).prompter.tags == "both"
    monkeypatch.setattr(tuning, "train", lambda *_: pytest.fail("It trained again."))
    assert write("second") == bleu


@pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU says itself when it is full")
def test_tuning_that_will_not_fit_is_refused(t5, tmp_path, monkeypatch):
    monkeypatch.setenv(MEMORY_VARIABLE, "1.5")
    rows = pd.DataFrame(
        {"en": ["the cell"], "fr": "la pile", "ipc_section": "H", "text_type": "title"}
    )
    with pytest.raises(CapacityError, match=r"1\.7 GB .*smaller translation\.model"):
        tuning.write_translator(
            Pairs(rows, rows, {}), TranslationOptions(model=t5), 0, Cache(), tmp_path
        )
