"""Digests by which a model recognises its training documents, without holding them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from patent_pipelines.corpus.identifiers import parse, publication_keys
from patent_pipelines.corpus.relatives import known_families, text_marks


def marks_of(documents: pa.Table, fields: Sequence[str]) -> np.ndarray:
    """(documents, 4): of the publication, the family and two of the text. Zero where absent.

    An id of the user's own is no mark: another file may number its rows alike.
    """
    keys = [
        key if key and parse(key) else None for key in publication_keys(documents["id"]).to_pylist()
    ]
    texts = text_marks(documents, fields)
    columns = [keys, known_families(documents["family"].to_pandas()), texts.abstract, texts.fields]
    digests = [
        [xxh3_64_intdigest(mark.encode()) if isinstance(mark, str) else 0 for mark in column]
        for column in columns
    ]
    return np.array(digests, np.uint64).T
