"""The label table for a corpus."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.errors import InputError
from patent_pipelines.scheme.published import read_scheme
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import System
from patent_pipelines.sources.reading import SCHEMES


def side_rows(corpus: Corpus, kind: str) -> pa.Table | None:
    return joined_rows(corpus.side(kind))


def joined_rows(files: Sequence[Path]) -> pa.Table | None:
    return pa.concat_tables(pq.ParquetFile(file).read() for file in files) if files else None


def scheme_for(corpus: Corpus, system: System, hidden: np.ndarray) -> Scheme:
    """The published scheme, if there is one, and every code known without the `hidden` rows."""
    rows = side_rows(corpus, SCHEMES)
    scheme = read_scheme(rows, system, corpus.main_language) if rows else None
    if scheme is None and corpus.summary["schemes_given"]:
        raise InputError(f"None of the files in schemes has the tree of the {system.upper()}.")
    return (scheme or Scheme.empty(system)).including(corpus.known_codes(system, hidden)[system])
