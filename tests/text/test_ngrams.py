import random

import numpy as np
import pyarrow as pa
import pytest
from scipy.sparse import vstack
from sklearn.feature_extraction.text import TfidfVectorizer

from patent_pipelines.text import frequencies
from patent_pipelines.text.analyser import Analyser, NgramOptions
from patent_pipelines.text.tfidf import Vocabulary


def counted(text, lang="en", **options):
    analyser = Analyser.of(["abstract"], NgramOptions(**options))
    counts = analyser.count(pa.table({"lang": [lang], "abstract": [text]}))
    return dict(zip(counts.keys.tolist(), counts.counts.tolist(), strict=True))


@pytest.mark.parametrize(
    ("lang", "written", "plain"),
    [
        ("fr", "L'appareil d’éclairage", "appareil eclairage"),
        ("fr", "lorsqu'une pièce, jusqu’à l\u02bcaxe", "piece axe"),
        ("fr", "PROCEDE DE SECURITE", "procédé de sécurité"),
        ("fr", "mise en ŒUVRE du cœur", "mise oeuvre coeur"),
        ("fr", "pie\u0300ces fixe\u0301es", "pièce fixé"),
        ("fr", "«\u00a0vanne\u00a0»—pompe", "vanne pompe"),
        ("en", "\ufb01lter \ufb02ow", "filter flow"),
        ("en", "Rotating Blades of the turbines", "rotate blade turbine"),
        ("en", "semi\u00adconductor Teflon™", "semiconductor teflon"),
        ("en", "the driver’s seat", "driver seat"),
        ("en", "CO₂ laser", "co2 laser"),
    ],
)
def test_spellings_of_one_text_give_the_same_ngrams(lang, written, plain):
    assert counted(written, lang) == counted(plain, lang)
    assert len(counted(plain, lang)) == 2 * len(counted(plain, lang, bigrams=False)) - 1 > 1


def test_word_order_matters_only_to_bigrams():
    assert counted("fuel cell") != counted("cell fuel")
    assert counted("fuel cell", bigrams=False) == counted("cell fuel", bigrams=False)


def test_the_title_weighs_more_and_no_bigram_spans_fields():
    analyser = Analyser.of(["title", "abstract"], NgramOptions(title_weight=3))
    counts = analyser.count(pa.table({"lang": ["en"], "title": ["pump"], "abstract": ["valve"]}))
    assert counts.counts.tolist() == [3, 1]


def test_a_batch_counts_each_document_in_its_own_language():
    texts = ["unused", "les chevaux courent", None, "", "running horses—les chevaux"]
    languages = ["en", "fr", "fr", None, "en"]
    table = pa.table({"lang": languages, "abstract": texts})[1:]
    counts = Analyser.of(["abstract"], NgramOptions()).count(table)
    for row, keys in enumerate(np.split(counts.keys, counts.bounds[1:-1]), 1):
        assert keys.tolist() == list(counted(texts[row] or "", languages[row] or "en"))


def test_a_huge_vocabulary_and_a_huge_count_are_survived():
    assert len(counted(" ".join(f"w{n}" for n in range(70_000)), bigrams=False)) == 70_000
    assert list(counted("valve " * 70_000, bigrams=False).values()) == [65535]


@pytest.mark.parametrize(("sublinear", "run"), [(False, 1), (True, 2)])
def test_tfidf_equals_scikit_learns(sublinear, run, monkeypatch, tmp_path):
    monkeypatch.setattr(frequencies, "SHARDS_PER_RUN", run)
    draw = random.Random(0)
    words = [
        "Pump",
        "the",
        "of",
        "a",
        "x1",
        "VALVE",
        "gear-box",
        "(12)",
        *(f"w{n}" for n in range(20)),
    ]
    texts = [" ".join(draw.choices(words, k=draw.randint(0, 60))) for _ in range(90)]
    analyser = Analyser.of(["abstract"], NgramOptions(stem=False))
    table = pa.table({"lang": ["en"] * 90, "abstract": texts})
    shards = [(analyser.count(table[start : start + 30]), np.arange(30)) for start in (0, 30, 60)]
    ours = vstack(
        list(Vocabulary.fit(shards[:2], min_df=3, scratch=tmp_path).weigh(shards, sublinear))
    )

    reference = TfidfVectorizer(
        ngram_range=(1, 2), stop_words="english", min_df=3, sublinear_tf=sublinear
    )
    theirs = reference.fit(texts[:60]).transform(texts)
    assert ours.shape == theirs.shape
    # The columns come in another order, which the documents' similarities do not depend on.
    np.testing.assert_allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray(), atol=1e-5)


@pytest.mark.parametrize("most", [5, 3, 2, 1])
def test_too_large_a_vocabulary_keeps_the_commonest(most):
    texts = pa.array(["gear pump valve rotor", "gear pump", "gear"])
    counts = Analyser.of([], NgramOptions(bigrams=False)).count_texts(texts, "en")
    vocabulary = Vocabulary.fit([(counts, np.arange(3))], 1, most)
    expected = 1 + np.log(4 / np.array([4, 3, 2, 2]))
    np.testing.assert_allclose(np.sort(vocabulary.idf), expected[:most], rtol=1e-6)
