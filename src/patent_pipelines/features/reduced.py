"""Copies of documents with less in them, from which a ranker learns to do without."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from patent_pipelines.corpus.corpus import filled
from patent_pipelines.features.batch import NUMBERS, Batch
from patent_pipelines.features.excerpts import LONGEST_EXCERPT
from patent_pipelines.features.featuriser import Featuriser

FOREIGN_SHARE = 1 / 8
COGNATE_EVERY = 6


def incomplete(
    documents: pa.Table, fields: Sequence[str], seed: int
) -> tuple[pa.Table, np.ndarray]:
    """`documents` without citations and with some of their `fields`, and the rows of those copies.

    A copy that would be empty, or the same as its document, is left out.
    """
    present = filled(documents.select(fields))
    odds = np.array([0.75 if field == "title" else 0.5 for field in fields])
    kept = present & (_draws(documents, fields, seed) < odds)
    changed = (kept != present).any(axis=1) | documents["cites"].is_valid().to_numpy()
    masks = dict(zip(fields, kept.T, strict=True))
    masks |= dict.fromkeys(["cites", *NUMBERS], np.zeros(len(documents), bool))
    columns = {name: pc.if_else(mask, documents[name], None) for name, mask in masks.items()}
    rows = np.flatnonzero(kept.any(axis=1) & changed)
    return _with(documents, columns).take(rows), rows


def foreign(documents: pa.Table, featuriser: Featuriser, seed: int) -> tuple[Batch, np.ndarray]:
    """Some of `documents` as if in another language, and their rows.

    Most words are spelt backwards, so that n-grams miss them. An encoder still reads the original.
    """
    rows = np.flatnonzero(_draws(documents, ["foreign"], seed) < FOREIGN_SHARE)
    chosen = documents.take(rows)
    garbled = {
        field: pa.array(map(_garbled, chosen[field].to_pylist()), pa.large_string())
        for field in featuriser.analyser.fields
    }
    batch = replace(featuriser, excerpter=None).transform(_with(chosen, garbled))
    return replace(batch, texts=featuriser.texts(chosen)), rows


def _garbled(text: str | None) -> str | None:
    words = enumerate((text or "")[:LONGEST_EXCERPT].split(), 1)
    return " ".join(word[::-1] if n % COGNATE_EVERY else word for n, word in words) or None


def _draws(documents: pa.Table, names: Sequence[str], seed: int) -> np.ndarray:
    """(documents, names) from 0 to 1, whatever batch a document is in."""
    keys = (f"{each} {name}" for each in documents["id"].to_pylist() for name in names)
    hashes = np.array([xxh3_64_intdigest(key.encode(), seed) for key in keys], np.uint64)
    return hashes.reshape(-1, len(names)) / 2**64


def _with(documents: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    return pa.table({name: columns.get(name, documents[name]) for name in documents.column_names})
