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

from patent_pipelines.corpus.identifiers import canonical_id
from patent_pipelines.errors import InputError
from patent_pipelines.scheme.symbols import SYSTEMS, System, canonical, is_slashless

TextField = Literal["title", "abstract", "claims", "description"]
TEXT_FIELDS: tuple[TextField, ...] = get_args(TextField)
LISTS = ("cpc", "ipc", "cites")
SYNTHETIC, TRANSLATED = "synthetic", "translated"
"""The `origin` of generated documents and of translations. The latter is their originals' part."""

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
# English and French names of languages, where they do not begin with the code.
_LANGUAGES = {"ang": "en", "ger": "de", "all": "de", "spa": "es", "chi": "zh", "jap": "ja"}
_LANGUAGES |= {"jpn": "ja", "cor": "ko", "por": "pt", "dut": "nl", "née": "nl", "swe": "sv"}
# Added to log-likelihoods, so that a few odd words do not take a title from the likelier languages.
_HEAD_START = {"en": 8, "fr": 4}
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
    ingesting: bool = False,
) -> pa.Table:
    """`table` in `SCHEMA`. A column that is absent, or not among `only`, is null.

    Codes that are no symbols are left out and counted in `invalid`. When `ingesting`, publication
    numbers get their canonical form, and slashless codes are kept for a scheme to resolve.
    """
    invalid = Counter() if invalid is None else invalid
    readers: dict[str, Callable[[pa.Array], pa.Array]] = {
        "id": _canonical_ids if ingesting else clean_text,
        "lang": _languages,
        "date": _dates,
        "cites": partial(_lists, clean=canonical_id if ingesting else str, invalid=Counter()),
        "n_claims": _numbers,
        "n_inventors": _numbers,
        "split": clean_splits,
    }
    for system in SYSTEMS:
        readers[system] = partial(_lists, clean=partial(_code, system, ingesting), invalid=invalid)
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
    blank = pc.equal(text, "")
    return pc.if_else(blank, None, text) if blank.true_count else text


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


def _languages(column: pa.Array) -> pa.Array:
    names = pc.utf8_lower(clean_text(column)).to_pylist()
    return pa.array([name and _LANGUAGES.get(name[:3], name[:2]) for name in names], _TEXT)


def _canonical_ids(column: pa.Array) -> pa.Array:
    return pa.array([i and canonical_id(i) for i in clean_text(column).to_pylist()], _TEXT)


def as_lists(column: pa.Array) -> pa.Array:
    """Lists of text. A cell of text holds its items with separators."""
    if _is_list(column):
        return column.cast(_LIST)
    cells = clean_text(column).to_pylist()
    return pa.array([cell and _BETWEEN_ITEMS.split(cell) for cell in cells], _LIST)


def _lists(column: pa.Array, clean: Callable[[str], str | None], invalid: Counter[str]) -> pa.Array:
    """Lists without repeats, null where empty. Each distinct item is cleaned once."""
    lists = as_lists(column)
    written = pc.utf8_trim(lists.flatten().fill_null(""), " \t\xa0[]'\"").dictionary_encode()
    distinct, places = written.dictionary.to_pylist(), written.indices.to_numpy()
    cleaned = [clean(item) if item else None for item in distinct]
    if None in cleaned:
        counted = zip(distinct, cleaned, np.bincount(places).tolist(), strict=True)
        invalid.update({item: count for item, kept, count in counted if item and not kept})

    items = pa.array(cleaned, pa.string()).dictionary_encode()
    numbers = items.indices.fill_null(-1).to_numpy()[places]
    rows = np.repeat(np.arange(len(lists)), lists.value_lengths().fill_null(0))
    rows, numbers = rows[numbers >= 0], numbers[numbers >= 0]
    firsts = np.sort(np.unique(rows * len(items) + numbers, return_index=True)[1])
    offsets = np.searchsorted(rows[firsts], np.arange(len(lists) + 1)).astype(np.int32)
    empty = pa.array(np.diff(offsets) == 0)
    return pa.ListArray.from_arrays(offsets, items.dictionary.take(numbers[firsts]), mask=empty)


def _code(system: System, keep_slashless: bool, code: str) -> str | None:
    symbol = canonical(code, system)
    if symbol is None and keep_slashless and is_slashless(code):
        return "".join(code.partition("(")[0].upper().split())
    return symbol


def _with_detected_languages(columns: dict[str, pa.Array]) -> pa.Array:
    if not columns["lang"].null_count:
        return columns["lang"]
    starts = [pc.utf8_slice_codeunits(columns[field], 0, 300).to_pylist() for field in TEXT_FIELDS]
    languages = columns["lang"].to_pylist()
    for row, lang in enumerate(languages):
        if lang is None and (text := " ".join(filter(None, (start[row] for start in starts)))):
            ranked = language_detector().rank(text.lower())
            languages[row] = max(ranked, key=lambda r: r[1] + _HEAD_START.get(r[0], 0))[0]
    return pa.array(languages, _TEXT)


@cache
def language_detector() -> Any:
    """Limited to the main languages of patents: a short title would often pass for Latin."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE)
    detector.set_languages(["en", "fr", "de", "es", "it", "nl", "pt", "ja", "ko", "ru", "zh"])
    return detector
