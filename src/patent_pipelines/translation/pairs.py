"""English-French pairs: which may train the translator, and which judge it."""

import logging
import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.identifiers import publication_keys
from patent_pipelines.corpus.relatives import text_digest
from patent_pipelines.corpus.schema import TEXT_FIELDS
from patent_pipelines.corpus.split import Split
from patent_pipelines.errors import InputError
from patent_pipelines.text.sentences import sentences

logger = logging.getLogger(__name__)

TEST_SHARE, MOST_TEST_PAIRS = 0.1, 2000
TELLING_SENTENCE = 60
"""A shorter sentence, unless it is a title, can be in unrelated patents."""
_CLAIM_NUMBER = re.compile(r"(?:claims?|revendications?)\s+(\d+)", re.IGNORECASE)


@dataclass(frozen=True)
class Pairs:
    """Frames of `en, fr, text_type, ipc_section`. `left_out` counts the others by reason."""

    train: pd.DataFrame
    test: pd.DataFrame
    left_out: dict[str, int]

    @classmethod
    def divide(cls, pairs: pd.DataFrame, corpus: Corpus, split: Split, seed: int) -> Self:
        """By the `split` column, or else by patent. A pair without one is its own patent."""
        patents = pairs.patent_id.fillna(pairs.en.map(text_digest)).fillna("")
        keys = pd.Series(publication_keys(pa.array(patents)).to_pylist(), pairs.index)
        english = pairs.en.map(text_digest)
        if not (is_test := pairs.split == "test").any():
            draws = np.array([xxh3_64_intdigest(key.encode(), seed) for key in keys], np.uint64)
            is_test = pd.Series(draws <= np.quantile(draws, TEST_SHARE, method="lower"), keys.index)
            is_test &= draws <= np.sort(draws)[:MOST_TEST_PAIRS][-1]
        reasons = {
            "of a test document": _of_test_documents(pairs, keys, corpus, split),
            "of a patent that judges the translator": keys.isin(keys[is_test])
            | english.isin(english[is_test]),
            "repeated or misaligned": pairs.duplicated(["en", "fr"]) | _misaligned(pairs),
        }
        usable, left_out = ~is_test, {}
        for reason, unfit in reasons.items():
            left_out[reason] = int((usable & unfit).sum())
            usable &= ~unfit
        counts = "; ".join(f"{count:,} {reason}" for reason, count in left_out.items())
        if not usable.any():
            raise InputError(f"None of the {len(pairs):,} pairs can train. Left out: {counts}.")
        logger.info("Pairs: %d train, %d test. Left out: %s.", usable.sum(), is_test.sum(), counts)
        test = pairs[is_test].sample(min(is_test.sum(), MOST_TEST_PAIRS), random_state=seed)
        return cls(pairs[usable], test.sort_index(), left_out)


def _of_test_documents(
    pairs: pd.DataFrame, keys: pd.Series, corpus: Corpus, split: Split
) -> pd.Series:
    """By number, and by text, which finds a family member that has another number."""
    hidden = split.kin_of("test")

    own = [
        {digest for text in pair for digest in [text_digest(text), *_telling(text)]} - {None}
        for pair in zip(pairs.en, pairs.fr, strict=True)
    ]
    paired = set().union(*own)

    def shared(batch: pa.Table) -> set[str | None]:
        titles, *longer = (filter(None, column.to_pylist()) for column in batch.columns)
        telling = (digest for texts in longer for text in texts for digest in _telling(text))
        return paired.intersection([*map(text_digest, titles), *telling])

    secret = set().union(*corpus.map(shared, TEXT_FIELDS, np.flatnonzero(hidden)))
    shares_text = np.array([not secret.isdisjoint(digests) for digests in own])
    return keys.isin([*split.documents.key[hidden], *keys[shares_text]])


def _telling(text: str) -> list[str | None]:
    unnumbered = (sentence.lstrip("0123456789. ") for sentence in sentences(text))
    return [text_digest(sentence) for sentence in unnumbered if len(sentence) >= TELLING_SENTENCE]


def _misaligned(pairs: pd.DataFrame) -> pd.Series:
    """Automatic alignment leaves untranslated texts, unrelated ones and neighbouring claims."""
    ratio = (pairs.fr.str.len() + 20) / (pairs.en.str.len() + 20)
    english, french = (side.str.extract(_CLAIM_NUMBER)[0] for side in (pairs.en, pairs.fr))
    other_claim = english.notna() & french.notna() & (english != french)
    return ~ratio.between(0.7, 1.8) | other_claim | (pairs.en.str.lower() == pairs.fr.str.lower())
