"""The label table for a corpus."""

import numpy as np

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.errors import InputError
from patent_pipelines.scheme.published import read_scheme
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import System
from patent_pipelines.sources.files import SchemeFiles


def scheme_for(files: SchemeFiles, corpus: Corpus, system: System, hidden: np.ndarray) -> Scheme:
    """The published scheme, if there is one, and every code known without the `hidden` rows."""
    commonest_language = next(iter(corpus.summary["languages"]))
    scheme = read_scheme(files.given or files.in_source, system, commonest_language)
    if scheme is None and files.given:
        raise InputError(f"None of the files in schemes is the {system.upper()}.")
    return (scheme or Scheme.empty(system)).including(corpus.known_codes(system, hidden)[system])
