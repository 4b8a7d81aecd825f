"""English-French parallel text, from any of its formats."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from patent_pipelines.cache import NO_CACHE, Cache
from patent_pipelines.errors import InputError
from patent_pipelines.sources.options import IngestOptions
from patent_pipelines.sources.parsed import read_all, side_files
from patent_pipelines.sources.reading import PAIRS
from patent_pipelines.sources.rejects import checked_rejects


def read_pairs(
    paths: Sequence[Path], options: IngestOptions | None = None, cache: Cache = NO_CACHE
) -> pd.DataFrame:
    """The pairs in the user's files."""
    options = options or IngestOptions()
    with tempfile.TemporaryDirectory() as scratch:
        parsed = read_all(paths, options, cache, Path(scratch))
        checked_rejects(parsed, options.reject_share)
        if not (files := side_files(parsed, PAIRS)):
            raise InputError(f"{paths[0]} holds no pairs of English and French text.")
        return load_pairs(files)


def load_pairs(files: Sequence[Path]) -> pd.DataFrame:
    """The rows of parsed files that have both languages."""
    pairs = pd.concat(map(pd.read_parquet, files), ignore_index=True).dropna(subset=["en", "fr"])
    if pairs.empty:
        raise InputError("None of the pairs has both English and French text.")
    return pairs.assign(
        text_type=pairs.text_type.str.lower().replace("claim", "claims"),
        ipc_section=pairs.ipc_section.str[:1].str.upper(),
    )
