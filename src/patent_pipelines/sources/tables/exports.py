"""Known tables: how each is told from its header, and where it departs from ordinary names."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.corpus.schema import TEXT_FIELDS, clean_text
from patent_pipelines.errors import InputError

Columns = Mapping[str, pa.Array]
"""A batch's columns, by the `names.key` of their names."""
Read = Callable[[Columns], list[pa.Array]]


@dataclass(frozen=True)
class Export:
    """`marks` are patterns that each match one of its keys. `columns` gives a corpus column's
    sources, the best first. With `day_first`, that is how the tool writes dates with dots.
    """

    origin: str
    marks: tuple[str, ...] = ()
    columns: Mapping[str, Read] = field(default_factory=dict)
    lang: str | None = None
    day_first: bool = False


def _keys(pattern: str, change: Callable[[pa.Array], pa.Array] = lambda column: column) -> Read:
    return lambda columns: [change(c) for key, c in columns.items() if re.fullmatch(pattern, key)]


def _replacing(pattern: str, replacement: str) -> Callable[[pa.Array], pa.Array]:
    return lambda column: pc.replace_substring_regex(clean_text(column), pattern, replacement)


def _lens_family(members: pa.Array) -> pa.Array:
    """Every member lists them all, so the lowest names the family."""
    cells = clean_text(members).to_pylist()
    return pa.array([cell and f"lens {min(cell.split(';;'))}" for cell in cells], pa.string())


def _patentscope_ids(columns: Columns) -> list[pa.Array]:
    """But for WO, an `Application Id` is a serial that only looks like a publication number."""
    serials = _keys("applicationid", _replacing("^([^W]|W[^O])", r"patentscope:\1"))
    return _keys("publicationnumber")(columns) + serials(columns)


def _inpi_codes(columns: Columns) -> list[pa.Array]:
    """The deepest first. `A01B 101` is a main group there, and no symbol that lost its slash.

    It gets a colon and not a slash, so that `cells.joined` drops it if it is above a subgroup.
    """
    groups = _keys("ipc6", _replacing(r"([A-H]\d\d[A-Z]) ?(\d+)(/00)?", r"\1\2:00"))
    return _keys("ipc8")(columns) + groups(columns) + _keys("ipc4")(columns)


def _members(name: str, member: str) -> Read:
    def pick(column: pa.Array) -> pa.Array:
        cells = [[item[member] for item in cell or ()] for cell in column.to_pylist()]
        return pa.array(cells, pa.list_(pa.string()))

    return _keys(name, pick)


def _localized(wanted: str) -> Read:
    """A BigQuery row's text in one language: one of its last field's, English by choice."""

    def pick(row: tuple[Any, ...]) -> str | None:
        texts: dict[str, dict[Any, str]] = {
            name: {item["language"]: item["text"] for item in cell}
            for name, cell in zip(TEXT_FIELDS, row, strict=True)
            if cell
        }
        given = list(texts.values())[-1] if texts else {}
        lang = next((lang for lang in ("en", "fr", *given) if lang in given), None)
        return lang if wanted == "lang" else texts.get(wanted, {}).get(lang)

    def read(columns: Columns) -> list[pa.Array]:
        absent = pa.nulls(len(next(iter(columns.values()))))
        cells = [columns.get(f"{name}localized", absent).to_pylist() for name in TEXT_FIELDS]
        return [pa.array(map(pick, zip(*cells, strict=True)), pa.large_string())]

    return read


OWN = Export("table")
_EXPORTS = (
    Export("lens", ("lensid",), {"family": _keys("simplefamilymembers", _lens_family)}),
    Export("google", ("id", "resultlink")),
    Export("espacenet", ("earliestpublication|publicationlaplusancienne",), day_first=True),
    Export(
        "espacenet",
        ("patentscitedinthesearchreport",),
        {"cites": _keys("patentscited.*|otherpatentcitations|.*internationalsearchcitation")},
        day_first=True,
    ),
    Export("patentscope", ("applicationid", "country"), {"id": _patentscope_ids}, day_first=True),
    Export("inpi-cls", ("abs|desc", "ipc4", "ipc[68]"), {"ipc": _inpi_codes}, lang="fr"),
    Export(
        "bigquery",
        ("(title|abstract|claims|description)localized",),
        {name: _localized(name) for name in ("lang", *TEXT_FIELDS)}
        | {"cpc": _members("cpc", "code"), "ipc": _members("ipc", "code")}
        | {"cites": _members("citation", "publication_number")},
    ),
)


def export_of(keys: Collection[str]) -> Export:
    if "lensid" in keys and "publicationtype" in keys and "jurisdiction" not in keys:
        raise InputError("It is Lens's export of scholarly works. Export from its patent search.")
    for export in _EXPORTS:
        if all(any(re.fullmatch(mark, key) for key in keys) for mark in export.marks):
            return export
    return OWN
