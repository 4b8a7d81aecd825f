"""English-French parallel text, as a parquet table."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from patent_pipelines.corpus.schema import clean_splits, clean_text, column_name
from patent_pipelines.errors import InputError

REQUIRED = {"en", "fr"}
_COLUMNS = ["en", "fr", "text_type", "ipc_section", "patent_id", "split"]


def read_pairs(paths: Sequence[Path]) -> pd.DataFrame:
    """The rows that have both languages, with every column, null where a file lacks it."""
    pairs = pd.concat(map(_read, paths), ignore_index=True).dropna(subset=sorted(REQUIRED))
    if pairs.empty:
        raise InputError(f"{paths[0]} has no row with both English and French text.")
    return pairs.assign(
        text_type=pairs.text_type.str.lower().replace("claim", "claims"),
        ipc_section=pairs.ipc_section.str[:1].str.upper(),
    )


def _read(path: Path) -> pd.DataFrame:
    try:
        table = pq.ParquetFile(path).read()
        given = dict(zip(map(column_name, table.column_names), table.columns, strict=True))
        columns = {
            name: (clean_splits if name == "split" else clean_text)(
                given[name].combine_chunks() if name in given else pa.nulls(len(table))
            )
            for name in _COLUMNS
        }
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"Cannot read {path}. {error}") from error
    return pa.table(columns).to_pandas()
