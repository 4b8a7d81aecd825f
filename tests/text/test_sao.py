import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

from patent_pipelines.errors import InputError
from patent_pipelines.text.sao import Triple, check_parser, claim_triples, sao_texts
from patent_pipelines.text.sao.claims import clean_claim, leading_claims, split_claims
from patent_pipelines.text.sao.conjugation import conjugate
from patent_pipelines.text.sao.grammar import Word
from patent_pipelines.text.sao.phrases import Phrase
from patent_pipelines.text.sao.sentences import write_sentence

PARSERS = {"fr": "fr_core_news_md", "en": "en_core_web_sm"}
needs_spacy = pytest.mark.skipif(not find_spec("spacy"), reason="spaCy is not installed")
needs_parsers = pytest.mark.skipif(
    not all(map(find_spec, ["spacy", *PARSERS.values()])), reason="the parsers are not installed"
)


@pytest.mark.parametrize(
    "field",
    [
        "REVENDICATIONS1. Pompe à eau. 2. Pompe de 2.5 kg. 15 3.Vanne.",
        "1) Pompe à\neau.\n2) Pompe de 2.5 kg.\n3) Vanne.",
        "Pompe à eau. Pompe de 2.5 kg.\nVanne.",
    ],
)
def test_claims_are_cut_however_they_are_laid_out(field):
    assert split_claims(field) == ["Pompe à eau.", "Pompe de 2.5 kg.", "Vanne."]


@pytest.mark.parametrize(
    ("lang", "claim", "cleaned"),
    [
        ("fr", "Pompe (1) à rotor (2a, 2b ;3') 10 denté.", "Pompe à rotor denté."),
        ("fr", "Pompe pour 2987654 12 vider une 25 cuve.", "Pompe pour vider une cuve."),
        (
            "fr",
            "Tige de 5 mm, à 10 dents, de 15 à 20 %.",
            "Tige de 5 mm, à 10 dents, de 15 à 20 %.",
        ),
        ("fr", "Pompe selon l’une des revendications 1 à 4, en acier.", "Pompe, en acier."),
        ("en", "The pump (1) of claim 2 or 3, made of steel.", "The pump, made of steel."),
        ("en", "A pump as claimed in any preceding claim.", "A pump."),
        ("en", "A poly(ethylene) rod (5 mm) of 10 N.", "A poly(ethylene) rod (5 mm) of 10 N."),
    ],
)
def test_noise_goes_and_quantities_stay(lang, claim, cleaned):
    assert clean_claim(claim, lang) == cleaned


def test_the_limit_cuts_between_words():
    assert leading_claims("1. A pump. 2. A rotary valve.", "en", 18) == ["A pump.", "A rotary"]


@pytest.mark.parametrize(
    "forms",
    [
        "comprendre comprend comprennent",
        "contenir contient contiennent",
        "définir définit définissent",
        "recevoir reçoit reçoivent",
        "couvrir couvre couvrent",
        "générer génère génèrent",
        "nettoyer nettoie nettoient",
        "produire produit produisent",
        "transmettre transmet transmettent",
        "atteindre atteint atteignent",
        "inclure inclut incluent",
        "répartir répartit répartissent",
        "avoir a ont",
    ],
)
def test_french_verbs_are_conjugated(forms):
    verb, *expected = forms.split()
    assert [conjugate(verb, "fr", plural) for plural in (False, True)] == expected


def phrase(determiner, noun, **features):
    head = Word(noun, "NOUN", **features)
    return Phrase([Word(determiner, "DET"), head], head)


def test_sentences_agree_elide_and_contract():
    rods, shaft = phrase("les", "tiges", plural=True, feminine=True), phrase("un", "arbre")
    assert write_sentence(Triple(shaft, "entraîner", rods, negated=True), "fr") == (
        "L'arbre n'entraîne pas les tiges."
    )
    fixed = Triple(rods, "fixer", phrase("ledit", "bâti"), participle="fixés", preposition="à")
    assert write_sentence(fixed, "fr") == "Les tiges sont fixées au bâti."
    carries = Triple(phrase("a", "frame"), "carry", phrase("said", "rod"))
    assert write_sentence(carries, "en") == "The frame carries the rod."


def test_spacy_is_not_imported_until_needed():
    code = "import sys, patent_pipelines.text.sao; sys.exit('spacy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_missing_spacy_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(InputError, match=r'pip install "\.\[sao\]"'):
        check_parser("fr_absent")


@needs_spacy
def test_a_missing_parser_names_the_download(tmp_path):
    with pytest.raises(InputError, match="python -m spacy download fr_absent"):
        check_parser("fr_absent")
    with pytest.raises(InputError, match="not a folder that holds"):
        check_parser(str(tmp_path))


FRENCH = {
    "Pompe comprenant un rotor qui entraîne une roue.": "pompe comprendre rotor, "
    "rotor entraîner roue",
    "Pompe selon la revendication 1, caractérisée en ce qu'elle comporte une pluralité de "
    "pales et des joints.": "pompe comporter pales, pompe comporter joints",
    "Pompe dans laquelle la roue (3) est entraînée par un moteur (4).": "moteur entraîner roue",
    "Pompe dans laquelle le tube et la vanne sont reliés au réservoir.": "tube relier réservoir, "
    "vanne relier réservoir",
    "Lampe dans laquelle le capteur reçoit et transmet un signal.": "capteur recevoir signal, "
    "capteur transmettre signal",
    "Four comprenant : - une porte munie d'une vitre ; - une sole pour chauffer un plat ; et - un "
    "ventilateur.": "four comprendre porte, four comprendre sole, four comprendre ventilateur, "
    "porte munir vitre",
    "Four selon la revendication 2, caractérisé en ce que la porte est une plaque.": "",
}
ENGLISH = {
    "A pump comprising a rotor which drives a wheel.": "pump comprise rotor, rotor drive wheel",
    "A pump as claimed in claim 1, characterised in that it comprises a plurality of "
    "blades.": "pump comprise blades",
    "The pump of claim 1, wherein the wheel is driven by a motor.": "motor drive wheel",
    "A lamp wherein the sensor and the relay receive a signal.": "sensor receive signal, "
    "relay receive signal",
    "An oven comprising: a door attached to a frame; a fan configured to cool the door; and a "
    "tray.": "oven comprise door, oven comprise fan, oven comprise tray, door attach frame",
    "A method comprising: heating a mixture; and cooling the mixture.": "",
}


@needs_parsers
@pytest.mark.parametrize(
    ("lang", "claim", "expected"),
    [("fr", *case) for case in FRENCH.items()] + [("en", *case) for case in ENGLISH.items()],
)
def test_triples_of_a_claim(lang, claim, expected):
    triples = claim_triples(claim, lang, PARSERS[lang])
    assert ", ".join(" ".join(triple.heads) for triple in triples) == expected


@needs_parsers
@pytest.mark.parametrize(
    ("lang", "clause", "text"),
    [
        ("fr", "la colle ne contient pas de solvant", "La colle ne contient pas de solvant."),
        ("fr", "la colle ne contient aucun solvant", "La colle ne contient aucun solvant."),
        ("fr", "la colle ne contient ni eau", "La colle ne contient pas d'eau."),
        ("fr", "la colle ne contient qu'un solvant", "La colle contient un solvant."),
        ("fr", "aucune tige ne traverse la paroi", "La tige ne traverse pas la paroi."),
        ("fr", "la tige n'est pas fixée au bâti", "La tige n'est pas fixée au bâti."),
        ("en", "the glue does not contain a solvent", "The glue does not contain a solvent."),
        (
            "en",
            "neither the rod nor the pin touches the wall",
            "The rod does not touch the wall. The pin does not touch the wall.",
        ),
        (
            "en",
            "the alloy contains iron but not copper",
            "The alloy contains iron. The alloy does not contain copper.",
        ),
        ("en", "the glue contains no solvent", "The glue contains no solvent."),
        ("en", "none of the rods touches the wall", "The rods do not touch the wall."),
        ("en", "the rod is not driven by the motor", "The motor does not drive the rod."),
        (
            "en",
            "the glue contains neither water nor oil",
            "The glue does not contain water. The glue does not contain oil.",
        ),
        (
            "en",
            "the rod does not touch or support the wall",
            "The rod does not touch the wall. The rod does not support the wall.",
        ),
    ],
)
def test_negation_is_kept(lang, clause, text):
    opening = "Produit caractérisé en ce que" if lang == "fr" else "A product wherein"
    assert sao_texts([f"{opening} {clause}."], lang, PARSERS[lang], 500) == [text]


@needs_parsers
def test_documents_keep_their_order_without_repeats_in_any_thread():
    fields = ["", "1. A pump comprising a rotor. 2. A pump comprising a rotor and a seal.", "(;)"]
    expected = ["", "The pump comprises a rotor. The pump comprises a seal.", ""]
    with ThreadPoolExecutor(3) as pool:
        texts = pool.map(lambda _: sao_texts(fields, "en", PARSERS["en"], 500), range(6))
        assert list(texts) == [expected] * 6


@needs_parsers
def test_a_parser_of_another_language_is_refused():
    with pytest.raises(InputError, match="reads 'en'"):
        sao_texts(["Pompe comprenant un rotor."], "fr", PARSERS["en"], 500)
