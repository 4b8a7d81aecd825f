"""TextRank (Mihalcea and Tarau 2004): a text's most central sentences, in their own order."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from patent_pipelines.text.ngrams import count_ngrams
from patent_pipelines.text.sentences import clauses, sentences
from patent_pipelines.text.stop_words import stop_words

DAMPING = 0.85
LONGEST_SENTENCE = 600
"""In characters. A claim or a table can run for pages without a full stop."""

_stop_words = cache(stop_words)


def summaries(texts: Sequence[str], lang: str, share: float) -> list[str]:
    """The best `share` of each text's sentences, and at least one."""
    cut = [
        [part.strip() for whole in sentences(text) for part in clauses(whole, LONGEST_SENTENCE)]
        for text in texts
    ]
    everything = pa.array([sentence for parts in cut for sentence in parts], pa.large_string())
    table = pa.table({"text": everything, "lang": pa.repeat(lang, len(everything))})
    counts = count_ngrams(table, {"text": 1}, _stop_words(), stem=True, bigrams=False)
    found, first = [], 0
    for parts in cut:
        bounds = counts.bounds[first : first + len(parts) + 1]
        own = slice(bounds[0], bounds[-1])
        distinct, terms = np.unique(counts.keys[own], return_inverse=True)
        words = csr_array(
            (counts.counts[own], terms, bounds - bounds[0]), (len(parts), len(distinct))
        )
        best = np.argsort(-centrality(words), kind="stable")[: max(1, int(share * len(parts)))]
        found.append(" ".join(parts[number] for number in np.sort(best)))
        first += len(parts)
    return found


def centrality(counts: csr_array) -> np.ndarray:
    """PageRank of the rows of `counts` (sentences, terms).

    Two sentences are joined by their number of shared terms over the sum of the logs of their
    lengths. That divisor depends on the lengths alone, so a step can go through a table of terms
    by length, and costs nothing per pair of sentences.
    """
    sizes, ranks = np.diff(counts.indptr), np.ones(counts.shape[0])
    if not counts.nnz:
        return ranks
    lengths, kinds = np.unique(counts.sum(axis=1).clip(min=1), return_inverse=True)
    divisors = np.add.outer(np.log(lengths), np.log(lengths))
    factors = np.divide(1, divisors, out=np.zeros_like(divisors), where=divisors > 0)
    sentence = np.arange(len(sizes)).repeat(sizes)
    cells = counts.indices.astype(np.int64) * len(lengths) + kinds[sentence]

    def spread(values: np.ndarray) -> np.ndarray:
        table = np.bincount(cells, values[sentence], counts.shape[1] * len(lengths))
        reached = (table.reshape(-1, len(lengths)) @ factors).ravel()[cells]
        return np.bincount(sentence, reached, len(sizes)) - values * sizes * factors[kinds, kinds]

    degrees = spread(ranks)
    degrees[degrees < 1e-9] = np.inf
    for _ in range(100):
        previous, ranks = ranks, 1 - DAMPING + DAMPING * spread(ranks / degrees)
        if np.abs(ranks - previous).max() < 1e-4:
            break
    return ranks.round(9)  # Equal sentences tie exactly, whatever the order of the sums.
