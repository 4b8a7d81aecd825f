"""Say what a corpus lacks, and what that does to the method."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.schema import TEXT_FIELDS

ENOUGH = 0.9
"""The share of documents that must have something, for its absence to go unremarked."""
_COLUMNS = {
    "cites": ("citations", "there is no citation score"),
    "n_claims": ("claim counts", "the linear and tree cut-offs do without them"),
    "n_inventors": ("inventor counts", "the linear and tree cut-offs do without them"),
}
_TEXTS = dict(zip(TEXT_FIELDS, ["titles", "abstracts", "claims", "descriptions"], strict=True))


def citation_coverage(cites: csr_array) -> float:
    """The share of documents that cite at least one patent of known codes."""
    return float((np.diff(cites.indptr) > 0).mean())


def absences(
    corpus: Corpus, fields: Sequence[str], coverage: float | None, sparse: bool = True
) -> list[str]:
    """Sentences for the report. `coverage` is None when citations are switched off.

    Without `sparse` scorers, only the text matters.
    """
    notes, filled = [], corpus.summary["filled"]
    texts = {
        field: (plural, "the n-grams come from the other fields" if field in fields else "")
        for field, plural in _TEXTS.items()
    }
    for column, (name, effect) in (texts | _COLUMNS if sparse else texts).items():
        if not filled[column]:
            notes.append(f"The corpus has no {name}" + (f", so {effect}." if effect else "."))
        elif filled[column] < ENOUGH * len(corpus):
            notes.append(f"Only {filled[column]:,} of {len(corpus):,} documents have {name}.")
    if filled["cites"] and coverage is not None and coverage < ENOUGH:
        notes.append(
            f"{coverage:.0%} of the test documents cite a patent whose codes are known. "
            "The others are ranked by their text alone."
        )
    return notes
