import tracemalloc

import numpy as np
import pytest

from patent_pipelines.text.sentences import clauses, sentences
from patent_pipelines.text.textrank import centrality, summaries
from tests.builders import sparse


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("See Fig. 3 and U.S. Pat. No. 5,123. It turns.", 2),
        ("1. A pump, e.g. Model 2.5. 2. The pump of claim 1. 3. A valve.", 3),
        ("Un arbre (cf. Fig. 2). Électrode.\nTitre sans point\n\nSuite", 4),
        ("", 0),
    ],
)
def test_sentences_end_where_a_reader_would_end_them(text, count):
    assert len(sentences(text)) == count


def test_cutting_drops_nothing_and_bounds_every_piece():
    random = np.random.default_rng(0)
    for _ in range(200):
        text = "".join(
            random.choice(["Ab", "c", ". ", "; ", ", ", " ", "\n", "(1, 2)", "x" * 30], 40)
        )
        pieces = [piece for sentence in sentences(text) for piece in clauses(sentence, 25)]
        assert "".join(pieces) == text
        assert max(len(piece.rstrip()) for piece in pieces) <= 25


def test_centrality_is_pagerank_on_the_full_graph():
    counts = np.random.default_rng(0).poisson(0.25, (30, 20)) * (np.arange(30) != 7)[:, None]
    logs, present = np.log(counts.sum(axis=1).clip(min=1)), counts.clip(max=1)
    divisors = np.add.outer(logs, logs)
    graph = present @ present.T / np.where(divisors > 0, divisors, np.inf) * (1 - np.eye(30))
    moves = graph / graph.sum(axis=0).clip(min=1e-9)
    expected = np.linalg.solve(np.eye(30) - 0.85 * moves, np.full(30, 0.15))
    assert centrality(sparse(counts)) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        (
            "en",
            "The rotor hums. The rotors drive pumps and fill tanks. A pump leaks. The tank rusts.",
        ),
        ("fr", "Le rotor vibre. Les rotors lient pompes et cuves. La pompe fuit. La cuve rouille."),
    ],
)
def test_the_sentence_that_joins_the_others_wins(lang, text):
    assert summaries([text, "…"], lang, 0.25) == [sentences(text)[1].strip(), "…"]
    assert summaries([text], lang, 1) == [text]


def test_a_long_description_needs_no_matrix_of_sentence_pairs():
    random = np.random.default_rng(0)
    words = [random.integers(3000, size=random.integers(5, 40)) for _ in range(5000)]
    text = " ".join(f"Rotor {' '.join(f'w{n}' for n in own)}." for own in words)
    summaries(["Compile first."], "en", 0.2)
    tracemalloc.start()
    (summary,) = summaries([text], "en", 0.2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(sentences(summary)) == 1000
    assert peak < 5000 * 5000 * 2
