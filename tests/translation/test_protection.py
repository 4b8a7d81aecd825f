import re

import pytest

from patent_pipelines.translation.protection import Protected, with_french_letters


def protect(text):
    return Protected.of(text, lambda character: character.isascii() and character != "<")


@pytest.mark.parametrize(
    ("english", "masked"),
    [
        ("a lid (12, 14a; 3') of < 5 µm.", "a lid (X1) of X2 5 X3."),
        ("a C1-C6-alkyl or β-olefin", "a X1-alkyl or X2-olefin"),
        ("salts (such as Ca(NO3)2), R1-C(=O)-OH", "salts (such as X1), X2"),
        ("the X1 axis, by Müller", "the X1 axis, by X2"),
        ("claim 2 (optional), at 0.5 bar", "claim 2 (optional), at 0.5 bar"),
    ],
)
def test_what_t5_would_spoil_is_set_aside_and_returns(english, masked):
    protected = protect(english)
    assert protected.text == masked
    assert protected.restore(masked) == english


def test_a_span_that_the_model_drops_is_put_back():
    protected = protect("A lid (12) of 5 µm in size, on a box (3).")
    assert protected.restore("Un couvercle de 5 en taille, sur une boîte (X3) X9.").count("(") == 2
    assert "µm" in protected.restore("Un couvercle.")


def test_the_french_of_a_pair_gets_the_same_placeholders():
    protected = protect("lids (1, 2) and a CO2 box (1)")
    assert (
        protected.target("boîte (1) à CO2, couvercles (1,2)") == "boîte (X3) à X2, couvercles (X1)"
    )
    assert protected.target("boîte (7) à CO2, couvercles (1,2)") is None


def test_the_french_letters_that_t5_lacks_return():
    french = "À l'œuvre : œil, cœur, fœtus, maïs, stéroïde, aiguë, stœchiométrie, canoë, EN ŒUVRE"
    assert with_french_letters(re.sub("[œŒïëÀ]", "<unk>", french)) == french


def test_a_placeholder_stands_apart_from_words():
    assert protect("5 µm<thickness<x").text == "5 X1 thickness X2"
