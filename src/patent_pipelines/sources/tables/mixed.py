"""A column whose cells are of several types, such as dates with one "pending" among them."""

import json
from collections.abc import Callable
from datetime import date, datetime, time
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.sources.tables.sheet import Cells, as_text

MIXED = pa.struct({"as_text": pa.large_string(), "as_type": pa.string()})
_READERS: dict[str, Callable[[str], Any]] = {
    **{kind.__name__: kind.fromisoformat for kind in (date, datetime, time)},
    "int": int,
    "float": float,
    "bool": "True".__eq__,
    "dict": json.loads,
}


def mixed(cells: Cells) -> pa.Array:
    return pa.array([c if c is None else (as_text(c), type(c).__name__) for c in cells], MIXED)


def values_of(column: pa.Array) -> list[Any]:
    """Each cell as it was, whatever the column's type."""
    if column.type != MIXED:
        return column.to_pylist()
    pairs = (cell.values() if cell else (None, "") for cell in column.to_pylist())
    return [text and _READERS.get(str(kind), str)(text) for text, kind in pairs]


def of_one_type(column: pa.Array) -> pa.Array:
    return pc.struct_field(column, "as_text") if column.type == MIXED else column
