"""The columns of a corpus, and the one way by which any table gets them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.errors import InputError
from patent_pipelines.scheme.symbols import SYSTEMS, System, canonical

TextField = Literal["title", "abstract", "claims", "description"]
TEXT_FIELDS: tuple[TextField, ...] = get_args(TextField)
SYNTHETIC = "synthetic"
"""The `origin` of generated documents."""

_TEXT, _LIST = pa.large_string(), pa.list_(pa.string())
SCHEMA = pa.schema(
    {"id": _TEXT, "lang": _TEXT, "origin": _TEXT, "date": pa.date32()}
    | dict.fromkeys(TEXT_FIELDS, _TEXT)
    | {"cpc": _LIST, "ipc": _LIST, "cites": _LIST, "family": _TEXT}
    | {"n_claims": pa.int32(), "n_inventors": pa.int32(), "split": _TEXT}
)
_SPLITS = (
    dict.fromkeys(["train", "training", "fit"], "train")
    | dict.fromkeys(["tune", "dev", "val", "valid", "validation"], "tune")
    | {"test": "test", "testing": "test", "extra": "extra"}
)
_BETWEEN_ITEMS = re.compile(
    r"""[;|\t\r\n] | ['"]\s+['"]
    | ,(?!\d{3}(?!\d))(?![^()]*\))  # a comma, unless it groups digits or lies within brackets
    | \s+(?=[A-HY]\d\d[A-Z])  # a space before a symbol
    | (?:(?<=\d)|(?<=\d[A-Z]))\s+(?=[A-Z]{2,4}\d{3})  # a space between publication numbers
    """,
    re.VERBOSE,
)


def conform(
    table: pa.Table | pd.DataFrame,
    invalid: Counter[str] | None = None,
    only: Collection[str] = tuple(SCHEMA.names),
) -> pa.Table:
    """`table` in `SCHEMA`. A column that is absent, or not among `only`, is null.

    Codes that are no symbols are left out and counted in `invalid`.
    """
    invalid = Counter() if invalid is None else invalid
    readers: dict[str, Callable[[pa.Array], pa.Array]] = {
        "lang": lambda column: pc.utf8_lower(pc.utf8_slice_codeunits(clean_text(column), 0, 2)),
        "date": _dates,
        "cites": _lists,
        "n_claims": _numbers,
        "n_inventors": _numbers,
        "split": clean_splits,
        **{system: partial(_codes, system, invalid) for system in SYSTEMS},
    }
    given = list(
        table.items()
        if isinstance(table, pd.DataFrame)
        else zip(table.column_names, table.columns, strict=True)
    )
    columns = {}
    for field in SCHEMA:
        named = [
            column
            for name, column in given
            if column_name(name) == field.name and field.name in only
        ]
        if len(named) > 1:
            raise InputError(f"There are {len(named)} columns named '{field.name}'.")
        try:
            column = _arrow(named[0]) if named else pa.nulls(len(table))
            empty = column.null_count == len(column)
            read = readers.get(field.name, clean_text)
            columns[field.name] = pa.nulls(len(column), field.type) if empty else read(column)
        except (pa.ArrowException, ValueError) as error:
            raise InputError(f"The column '{field.name}' cannot be read: {error}") from error
    columns["lang"] = _with_detected_languages(columns)
    return pa.table(columns, SCHEMA)


def column_name(written: object) -> str:
    return str(written).strip().lower()


def has_text(documents: pa.Table, fields: Sequence[str]) -> np.ndarray:
    return np.any([documents[field].is_valid().to_numpy() for field in fields], axis=0)


def _arrow(column: pd.Series | pa.ChunkedArray) -> pa.Array:
    array = pa.array(column, from_pandas=True) if isinstance(column, pd.Series) else column
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def clean_text(column: pa.Array) -> pa.Array:
    """Trimmed, and null where blank. A list of paragraphs or claims is joined."""
    if _is_list(column):
        cells = column.cast(pa.list_(_TEXT)).to_pylist()
        column = pa.array(["\n".join(filter(None, cell or ())) for cell in cells], _TEXT)
    elif pa.types.is_floating(column.type):
        column = _numbers(column, pa.int64())
    text = pc.utf8_trim_whitespace(column.cast(_TEXT))
    return pc.if_else(pc.equal(text, ""), None, text)


def _numbers(column: pa.Array, kind: pa.DataType = pa.int32()) -> pa.Array:  # noqa: B008
    floats = column if pa.types.is_floating(column.type) else clean_text(column).cast(pa.float64())
    return pc.if_else(pc.is_nan(floats), None, floats).cast(kind)


def _dates(column: pa.Array) -> pa.Array:
    if pa.types.is_temporal(column.type):
        return column.cast(pa.date32(), safe=False)
    text = clean_text(column).to_pandas()
    dates = pd.to_datetime(
        text.str.replace(r"[T ]\d\d:.*", "", regex=True), format="ISO8601", errors="coerce"
    )
    if len(unread := text[dates.isna() & text.notna()]):
        raise ValueError(f"{unread.iloc[0]!r} is not a date of the form YYYY-MM-DD.")
    return pa.array(dates).cast(pa.date32(), safe=False)


def clean_splits(column: pa.Array) -> pa.Array:
    names = pc.utf8_lower(clean_text(column)).to_pylist()
    if unknown := set(names) - {*_SPLITS, None}:
        raise ValueError(f"{min(unknown)!r} is not train, tune or test.")
    return pa.array([_SPLITS.get(name) for name in names], _TEXT)


def _is_list(column: pa.Array) -> bool:
    return isinstance(column, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray)


def _lists(column: pa.Array, clean: Callable[[str], str | None] = str) -> pa.Array:
    """Lists without repeats, null where empty. A cell of text holds its items with separators."""
    if _is_list(column):
        cells = column.cast(_LIST).to_pylist()
    else:
        cells = [_BETWEEN_ITEMS.split(cell or "") for cell in clean_text(column).to_pylist()]
    lists = []
    for cell in cells:
        items = filter(None, (item.strip(" \t[]'\"") for item in cell or () if item))
        lists.append(list(dict.fromkeys(filter(None, map(clean, items)))) or None)
    return pa.array(lists, _LIST)


def _codes(system: System, invalid: Counter[str], column: pa.Array) -> pa.Array:
    def clean(code: str) -> str | None:
        if (symbol := canonical(code, system)) is None:
            invalid[code] += 1
        return symbol

    return _lists(column, clean)


def _with_detected_languages(columns: dict[str, pa.Array]) -> pa.Array:
    if not columns["lang"].null_count:
        return columns["lang"]
    starts = [pc.utf8_slice_codeunits(columns[field], 0, 300).to_pylist() for field in TEXT_FIELDS]
    languages = columns["lang"].to_pylist()
    for row, lang in enumerate(languages):
        if lang is None and (text := " ".join(filter(None, (start[row] for start in starts)))):
            languages[row] = _detector().classify(text.lower())[0]
    return pa.array(languages, _TEXT)


@cache
def _detector() -> Any:
    """Limited to the main languages of patents: a short title would often pass for Latin."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE)
    detector.set_languages(["en", "fr", "de", "es", "ja", "ko", "ru", "zh"])
    return detector
