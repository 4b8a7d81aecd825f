"""Count each document's 1-2-grams, as 64-bit hashes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.arrays import load_array, save_arrays
from patent_pipelines.compiled.kernel import inlined, kernel
from patent_pipelines.text.words import cut_words, hash_terms


@dataclass(frozen=True)
class Counts:
    """Document `d` has the n-grams `keys[bounds[d]:bounds[d + 1]]`, each `counts` times."""

    bounds: np.ndarray
    keys: np.ndarray
    counts: np.ndarray

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def save(self, folder: Path) -> None:
        save_arrays(folder, **vars(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(load_array(folder, name) for name in ("bounds", "keys", "counts")))


Selection = Sequence[tuple[Counts | Path, np.ndarray]]
"""Shards of counts or their folders, each with the numbers of the documents to use from it."""


def opened(shard: Counts | Path) -> Counts:
    """Thousands of shards could not all be mapped at once."""
    return Counts.load(shard) if isinstance(shard, Path) else shard


def count_ngrams(
    documents: pa.Table,
    fields: Mapping[str, int],
    stop_words: Mapping[str, Sequence[str]],
    stem: bool,
    bigrams: bool,
) -> Counts:
    """Count the n-grams of `fields` (name → times each occurrence counts).

    Bigrams skip stop words and never span two fields. Text in a language other than French is
    treated as English.
    """
    chunks = [
        chunk
        for field in fields
        for chunk in documents[field].cast(pa.large_string()).fill_null("").chunks
    ]
    words = cut_words(pa.concat_arrays(chunks) if chunks else pa.array([], pa.large_string()))
    french = pc.equal(documents["lang"], "fr").fill_null(False).to_numpy()
    languages, language_of = np.unique(np.where(french, "fr", "en"), return_inverse=True)
    # One table of terms per language, end to end: a document starts at its own language's.
    tables = [
        hash_terms(words.spellings, lang, stop_words.get(lang, ()), stem)
        for lang in languages.tolist() or ["en"]
    ]
    sizes, terms = (np.concatenate(arrays) for arrays in zip(*tables, strict=True))
    spelled = len(tables[0][0])
    most_terms = sizes.reshape(len(tables), spelled).max(axis=0)
    capacity = 2 * (len(words.ids) + int(_extra_terms(words.ids, most_terms)))
    counts = Counts(
        np.zeros(len(documents) + 1, np.int64),
        np.empty(capacity, np.uint64),
        np.empty(capacity, np.uint16),
    )
    _count(
        words.ids,
        words.bounds,
        np.array(list(fields.values()), np.int64),
        language_of.astype(np.int64) * spelled,
        np.concatenate([[0], np.cumsum(sizes)]),
        terms,
        bigrams,
        counts.bounds,
        counts.keys,
        counts.counts,
    )
    used = counts.bounds[-1]
    return Counts(counts.bounds, counts.keys[:used], counts.counts[:used])


def _extra_terms(ids: np.ndarray, sizes: np.ndarray) -> int:
    """How many terms the occurrences `ids` hold beyond one each."""
    if sizes.max(initial=0) <= 1:
        return 0
    return np.maximum(sizes - 1, 0).astype(np.int32).take(ids).sum(dtype=np.int64)


@kernel
def _count(
    ids: np.ndarray,
    text_bounds: np.ndarray,
    field_weights: np.ndarray,
    first_spelling: np.ndarray,
    term_bounds: np.ndarray,
    terms: np.ndarray,
    bigrams: bool,
    bounds: np.ndarray,
    keys: np.ndarray,
    counts: np.ndarray,
) -> None:
    documents = len(first_spelling)
    # The hash table holds positions in `keys`. Those of earlier documents count as empty, so it
    # is never cleared.
    table = np.zeros(1 << 12, np.int32)
    used = 0
    for document in range(documents):
        first = used
        for field in range(len(field_weights)):
            text = field * documents + document
            previous = np.uint64(0)
            for word in range(text_bounds[text], text_bounds[text + 1]):
                spelling = np.uint64(first_spelling[document] + ids[word])
                for term in range(term_bounds[spelling], term_bounds[spelling + np.uint64(1)]):
                    if 4 * (used - first) > len(table):
                        table = np.zeros(4 * len(table), np.int32)
                        for entry in range(first, used):
                            table[_slot(table, keys, first, keys[entry])] = entry + 1
                    key = terms[term]
                    for _ in range(2 if bigrams and previous else 1):
                        slot = _slot(table, keys, first, key)
                        if table[slot] <= first:
                            keys[used], counts[used] = key, 0
                            used += 1
                            table[slot] = used
                        at = np.uint64(table[slot] - 1)
                        counts[at] = min(counts[at] + field_weights[field], 65535)
                        key = previous * np.uint64(0x9E3779B97F4A7C15) + key
                    previous = terms[term]
        bounds[document + 1] = used


@inlined
def _slot(table: np.ndarray, keys: np.ndarray, first: int, key: np.uint64) -> np.uint64:
    mask = np.uint64(len(table) - 1)
    slot = (key >> np.uint64(20)) & mask
    while table[slot] > first and keys[np.uint64(table[slot] - 1)] != key:
        slot = (slot + np.uint64(1)) & mask
    return slot
