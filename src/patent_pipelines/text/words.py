"""Cut text into words, and words into terms.

A compiled pass cuts Arrow's bytes at ASCII punctuation and numbers the distinct spellings. The
slow, language-aware work (Unicode folding, stop words, stemming) then runs once per spelling
rather than once per occurrence.
"""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import Stemmer
from xxhash import xxh3_64_intdigest

from patent_pipelines.compiled.kernel import kernel

STEMMERS = {"en": "english", "fr": "french"}

# Each byte in lower case, or zero where it ends a word. Bytes of non-ASCII characters pass.
_LOWER = np.array(
    [b if b > 127 else ord(chr(b).lower()) * chr(b).isalnum() for b in range(256)], np.uint8
)
_MARKS = re.compile("[\u0300-\u036f\u00ad\u200c\u200d\u2060\ufeff]")
_SIGNS = re.compile("[\u2122\u2120\u02bc]")  # Folding would glue these to their neighbours.
_TERM_OR_END = re.compile(r"\w\w+|\n")
_ELIDED = frozenset({"qu", "jusqu", "lorsqu", "puisqu", "quelqu", "quoiqu"})
# The French stemmer knows these endings only with the accents that folding removes.
_FRENCH_ENDINGS = [(re.compile(r"ee(?=s?\b)"), "ée"), (re.compile(r"iere(?=s?\b)"), "ière")]


@dataclass(frozen=True)
class Words:
    """Texts as numbers: text `t` is `ids[bounds[t]:bounds[t + 1]]`, each a line of `spellings`."""

    ids: np.ndarray
    bounds: np.ndarray
    spellings: str


def fold(text: str) -> str:
    """Lower case, without accents or ligatures, so that `PROCEDE` and `procédé` are one word."""
    text = unicodedata.normalize("NFKD", _SIGNS.sub(" ", text)).casefold()
    return _MARKS.sub("", text).replace("œ", "oe").replace("æ", "ae")


def cut_words(texts: pa.LargeStringArray) -> Words:
    """Number the words of `texts`, which has no nulls."""
    _, offsets, data = texts.buffers()
    bounds = np.frombuffer(offsets, np.int64)[texts.offset :][: len(texts) + 1].copy()
    utf8 = np.frombuffer(data or b"", np.uint8)
    utf8.flags.writeable = False
    size = int(bounds[-1] - bounds[0]) + len(texts)
    ids, spellings = np.empty(size // 2 + 1, np.int32), np.empty(size + 1, np.uint8)
    ends = np.zeros(len(bounds), np.int64)
    bits = min(size.bit_length() + 1, 17)
    while True:
        hashes, numbers = np.zeros(1 << bits, np.uint64), np.empty(1 << bits, np.int32)
        used = _number_words(utf8, bounds, _LOWER, hashes, numbers, ids, ends, spellings)
        if used >= 0:
            return Words(ids[: ends[-1]], ends, spellings[:used].tobytes().decode())
        bits += 2


def hash_terms(
    spellings: str, lang: str, stop_words: Collection[str], stem: bool
) -> tuple[np.ndarray, np.ndarray]:
    """How many terms each line of `spellings` holds, and the hashes of all those terms.

    A spelling holds none if it is a stop word, a single letter or an elided word, and several if
    it contains non-ASCII punctuation.
    """
    folded = fold(spellings)
    dropped = {*stop_words, *(_ELIDED if lang == "fr" else ())}
    terms = [term for term in _TERM_OR_END.findall(folded) if term not in dropped]
    if stem and terms:
        if lang == "fr":
            joined = " ".join(terms)
            for ending, accented in _FRENCH_ENDINGS:
                joined = ending.sub(accented, joined)
            terms = joined.split(" ")
        terms = Stemmer.Stemmer(STEMMERS[lang], 0).stemWords(terms)
    hashes = np.fromiter(map(xxh3_64_intdigest, map(str.encode, terms)), np.uint64, len(terms))
    is_end = hashes == xxh3_64_intdigest(b"\n")
    return np.diff(np.flatnonzero(is_end), prepend=-1) - 1, hashes[~is_end]


@kernel
def _number_words(
    utf8: np.ndarray,
    bounds: np.ndarray,
    lower: np.ndarray,
    hashes: np.ndarray,
    numbers: np.ndarray,
    ids: np.ndarray,
    ends: np.ndarray,
    spellings: np.ndarray,
) -> int:
    """Fill `ids`, `ends` and `spellings`. Returns the bytes spelled, or -1 if `hashes` fills up."""
    mask, one = np.uint64(len(hashes) - 1), np.uint64(1)
    words = distinct = spelled = 0
    for text in range(len(bounds) - 1):
        at, end = np.uint64(bounds[text]), np.uint64(bounds[text + 1])
        while at < end:
            start, code = at, np.uint64(0xCBF29CE484222325)
            while at < end and lower[utf8[at]]:
                code = (code ^ np.uint64(lower[utf8[at]])) * np.uint64(0x9E3779B97F4A7C15)
                at += one
            if at > start + one:
                slot = (code >> np.uint64(34)) & mask
                while hashes[slot] != code and hashes[slot]:
                    slot = (slot + one) & mask
                if not hashes[slot]:
                    if 2 * distinct >= len(hashes):
                        return -1
                    hashes[slot], numbers[slot] = code, distinct
                    distinct += 1
                    for byte in range(start, at):
                        spellings[spelled] = lower[utf8[byte]]
                        spelled += 1
                    spellings[spelled] = 10
                    spelled += 1
                ids[words] = numbers[slot]
                words += 1
            at += one
        ends[text + 1] = words
    return spelled
