"""From a sheet's own columns to those of the corpus, row for row."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.corpus.schema import (
    LISTS,
    SCHEMA,
    TEXT_FIELDS,
    clean_text,
    column_name,
    conform,
)
from patent_pipelines.errors import InputError
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.tables import cells
from patent_pipelines.sources.tables.dates import orders_shown, readings
from patent_pipelines.sources.tables.exports import OWN, export_of
from patent_pipelines.sources.tables.names import Names, is_publication, key
from patent_pipelines.sources.tables.sheet import Batch, Sheet

_COUNT = r"^\s*\d{1,4}([.,]0+)?\s*$"


@dataclass
class Mapped:
    """`documents` has a row for each row of the batch. `faults` says what is wrong with some."""

    documents: pa.Table
    faults: dict[int, str] = field(default_factory=dict)
    invalid: Counter[str] = field(default_factory=Counter)


class Mapping:
    """What the columns of one sheet mean. `places` gives the sources of each column it has."""

    def __init__(self, sheet: Sheet, options: ReadingOptions, only: Collection[str] = ()) -> None:
        """With `only`, the corpus's other columns are neither read nor judged."""
        self.sheet, self._asked_order = sheet, options.date_order
        names = Names(options.columns)
        self._keys = list(map(key, sheet.header))
        self.export = export_of(self._keys)
        self.places = names.find(sheet.header)
        mapped = names.mapped(sheet.header)
        self._special = {c: read for c, read in self.export.columns.items() if c not in mapped}
        for name in {*SCHEMA.names, "year"} - set(only) if only else ():
            self.places.pop(name, None)
            self._special.pop(name, None)
        if "date" in self.places:  # Other dates are of other events.
            self.places["date"] = self.places["date"][:1]

    def has(self, *columns: str) -> bool:
        return any(column in self.places or column in self._special for column in columns)

    @property
    def unused(self) -> list[str]:
        """A known export's other columns are no news."""
        used = {place for places in self.places.values() for place in places}
        others = [name for place, name in enumerate(self.sheet.header) if place not in used]
        return [n for n in others if self.export is OWN and n.strip() and not n.startswith("__")]

    def apply(self, batch: Batch) -> Mapped:
        faults: dict[int, str] = {}
        invalid: Counter[str] = Counter()
        columns = {name: self.column(batch, name) for name in SCHEMA.names}
        columns["id"] = self._ids(batch, columns["id"], faults)
        columns["date"] = self._dates(batch, columns["date"], faults)
        self._counts(columns, faults)
        families = [None if cells.is_rounded(f) else f for f in cells.plain(columns["family"])]
        columns["family"] = pa.array(families, pa.string())
        columns["lang"] = pa.array(cells.plain(columns["lang"]), pa.string())
        for name, value in {"origin": self.export.origin, "lang": self.export.lang}.items():
            columns[name] = clean_text(columns[name]).fill_null(value) if value else columns[name]
        documents = conform(pa.table(columns), invalid, ingesting=True)
        if not self.has("id"):
            ids = cells.content_ids(self.export.origin, [documents[name] for name in TEXT_FIELDS])
            documents = documents.set_column(0, SCHEMA.field("id"), ids)
        return Mapped(documents, faults, invalid)

    def column(self, batch: Batch, name: str) -> pa.Array:
        """Lists are joined from all their sources. Other cells come from the first filled one."""
        try:
            if not (sources := list(map(cells.without, self._sources(batch, name)))):
                return pa.nulls(len(batch.cells))
            return (
                cells.joined(sources, name != "cites")
                if name in LISTS
                else cells.first_filled(sources)
            )
        except (pa.ArrowException, KeyError, TypeError) as error:
            raise InputError(f"The column '{name}' cannot be read: {error}") from error

    def _sources(self, batch: Batch, name: str) -> list[pa.Array]:
        if name in self._special:
            given = (column.combine_chunks() for column in batch.cells.columns)
            return self._special[name](dict(zip(self._keys, given, strict=True)))
        places = self.places.get(name, [])
        sources = [batch.cells.column(place).combine_chunks() for place in places]
        written = [column_name(self.sheet.header[place]) for place in places]
        for twin, source in zip(written, sources, strict=True):
            first = sources[written.index(twin)]
            if name not in LISTS and source is not first and not source.equals(first):
                raise InputError(f"Two columns that differ are named '{twin}'. Rename one.")
        if name == "cites" and written != ["cites"]:  # `Citations` is as often a count.
            return [
                s if pa.types.is_nested(s.type) else cells.without(clean_text(s), _COUNT)
                for s in sources
            ]
        return sources

    def _ids(self, batch: Batch, column: pa.Array, faults: dict[int, str]) -> pa.Array:
        ids = cells.plain(column)
        for row, cell in enumerate(ids):
            if cells.is_rounded(cell):
                faults[row] = f"a spreadsheet has rounded the id to {cell}; format it as text"
        # Beside an id of the user's own, `Country` is not the first part of a number.
        numbered = any(is_publication(self.sheet.header[p]) for p in self.places.get("id", ()))
        countries, kinds = (
            cells.plain(self.column(batch, name)) if numbered else [None] * len(ids)
            for name in ("country", "kind")
        )
        rows, exported = zip(ids, countries, kinds, strict=True), self.export is not OWN
        return pa.array([cells.one_id(i, c, k, exported) for i, c, k in rows], pa.string())

    def _counts(self, columns: dict[str, pa.Array], faults: dict[int, str]) -> None:
        """A column named `Claims` can hold their number."""
        claims = columns["claims"]
        if pa.types.is_integer(claims.type) or pa.types.is_floating(claims.type):
            claims = clean_text(claims)
        columns["claims"] = cells.without(claims, _COUNT)
        if columns["claims"].null_count > claims.null_count:
            counts = pc.if_else(columns["claims"].is_null(), claims, None)
            columns["n_claims"] = cells.first_filled([columns["n_claims"], counts])
        for name in ("n_claims", "n_inventors"):
            counts = cells.plain(columns[name])
            for row, cell in enumerate(counts):
                if cell and not re.fullmatch("[0-9]{1,6}", cell):
                    faults[row], counts[row] = f"{name} is '{cell}', which is not a count", None
            columns[name] = pa.array(counts, pa.string())

    def _dates(self, batch: Batch, column: pa.Array, faults: dict[int, str]) -> pa.Array:
        years = self.column(batch, "year")
        if pa.types.is_temporal(column.type) and not self.has("year"):
            return column
        days: list[date | None] = []
        for row, (cell, year) in enumerate(zip(_texts(column), _texts(years), strict=True)):
            cell = cell or year
            found = readings(cell or "")
            day = found.dmy or found.mdy
            if cell and found.ambiguous:
                day = getattr(found, self._order(cell, batch.numbers[row]))
            elif cell and not day:
                faults[row] = f"'{cell}' is not a date"
            # A spreadsheet drops the century from dates, but not from years.
            days.append(day.replace(day.year - 100) if day and str(day.year - 100) == year else day)
        return pa.array(days, pa.date32())

    def _order(self, cell: str, number: int) -> str:
        """What the file shows goes before the option, which holds for a whole folder."""
        if len(self._orders_shown) == 1:
            return min(self._orders_shown)
        if self.export.day_first and "." in cell:
            return "dmy"
        if self._asked_order:
            return self._asked_order
        others = "Other rows have both orders" if self._orders_shown else "No other row settles it"
        raise InputError(
            f"The date '{cell}' in {self.sheet.position(number)} can have the day or the month "
            f"first. {others}. Give ingest.date_order=dmy or ingest.date_order=mdy."
        )

    @cached_property
    def _orders_shown(self) -> set[str]:
        """It takes a pass over the whole sheet, so only an ambiguous date asks for it."""
        columns = (self.column(batch, "date") for batch in self.sheet.batches())
        return orders_shown({cell for column in columns for cell in _texts(column) if cell})


def without_covers(mappings: list[Mapping], names: Names) -> list[Mapping]:
    """A cover sheet's `Title:` is no header, when another sheet has a real one."""
    return [each for each in mappings if names.score(each.sheet.header) > 1] or mappings


def _texts(column: pa.Array) -> list[str | None]:
    """BigQuery writes 0 for an unknown date."""
    as_written = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    texts = clean_text(column).to_pylist() if as_written else cells.plain(column)
    return [cell if cell and cell.strip("0./-") else None for cell in texts]
