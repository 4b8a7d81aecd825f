"""Make one record of the rows that several files have for a publication.

Rows are judged by their small columns alone. Text is fetched only where one row lends it to
another, and a shard that needs no change is not read at all.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.identifiers import parse, publication_keys
from patent_pipelines.corpus.relatives import text_digest
from patent_pipelines.corpus.schema import LISTS, SCHEMA, TEXT_FIELDS, TRANSLATED
from patent_pipelines.errors import InputError
from patent_pipelines.scheme.symbols import SYSTEMS
from patent_pipelines.sources.parsed import Parsed
from patent_pipelines.sources.tables.corrections import ORIGIN as REVIEWED

OFFICES = {
    "uspto": ("uspto", "patentsview", "hupd"),
    "inpi": ("inpi", "inpi-cls"),
    "epo": ("epo", "docdb", "marec"),
}
"""The origins of each office's data."""
SHARED = ("date", *LISTS, "family", "n_claims", "n_inventors", "split")
"""The columns that are the same in all of a publication's languages."""
_EXPORTS = ("lens", "espacenet", "patentscope", "google")


@dataclass(frozen=True)
class Merge:
    """`index` has a row for each row of `rows`: `id, key, lang, origin, date, unit, extra`, the
    numbers of its `publication` and of its `record` (one per language), and whether it is `kept`.

    `loans` has, by column, each kept `row` that takes its value from others, and their `lender`s.
    """

    rows: Corpus
    index: pd.DataFrame
    filled: np.ndarray
    loans: dict[str, pd.DataFrame]

    @classmethod
    def plan(cls, source: Sequence[Parsed], extra: Sequence[Parsed]) -> Self:
        """Each field comes from the last row that has it, though an export yields to any other."""
        parsed = [*source, *extra]
        cells = [each.filled for each in parsed]
        filled, sizes = np.concatenate(cells), list(map(len, cells))
        shards = [str(shard) for each in parsed for shard in each.shards]
        rows = Corpus(Path(), {"documents": len(filled), "shards": shards})
        table = rows.table(["id", "lang", "origin", "date"])
        index = table.to_pandas(date_as_object=False).assign(
            key=publication_keys(table["id"]).to_pandas(),
            unit=np.repeat(np.arange(len(parsed)), sizes),
            extra=np.arange(len(filled)) >= sum(sizes[: len(source)]),
            kept=True,
        )
        repeated = _ranked(index[index.key.duplicated(keep=False)])
        _refuse_clashes(rows, repeated, [each.summary["paths"] for each in parsed])
        # `extra` never doubles a document of the source, and changes only reviewed codes.
        repeated["kept"] = ~repeated.duplicated("record")
        index.loc[repeated.index, "kept"] = repeated.kept
        kept, reviews = repeated[repeated.kept], repeated[repeated.origin == REVIEWED]
        repeated = repeated[repeated.extra == repeated.groupby("record").extra.transform("min")]
        loans = {}
        for name in ("id", *TEXT_FIELDS, *SHARED):
            has = filled[repeated.index, SCHEMA.names.index(name)]
            lenders = repeated[repeated.kind.ne("") if name == "id" else has]
            if name == "family":  # An office's own family is only one application.
                narrow = fetch(rows, name, lenders.index).to_pandas().str.contains(" application ")
                lenders = lenders.iloc[np.argsort(narrow.to_numpy(), kind="stable")]
            loans[name] = _loans(kept, lenders, name)
            if name in SYSTEMS and len(
                own := reviews[filled[reviews.index, SCHEMA.names.index(name)]]
            ):
                corrected = kept.publication.isin(own.publication)
                fixes = _loans(kept[corrected].assign(extra=True), own.assign(extra=True), name)
                loans[name] = pd.concat(
                    [loans[name][~loans[name].row.isin(kept.index[corrected])], fixes]
                )
        return cls(rows, index, filled, loans)

    def lent(self, name: str, span: range) -> tuple[np.ndarray, pa.Array]:
        """The rows within `span` that borrow the column `name`, and their values."""
        loans = self.loans[name]
        loans = loans[loans.row.between(span.start, span.stop - 1)]
        groups, rows = pd.factorize(loans.row)
        values = fetch(self.rows, name, loans.lender)
        return rows.to_numpy(), united(values, groups) if name in LISTS else values


def _ranked(rows: pd.DataFrame) -> pd.DataFrame:
    """`rows` with their `kind`, `publication` and `record`, those that take precedence first."""
    rows = rows.assign(export=rows.origin.isin(_EXPORTS))[::-1]
    rows = rows.sort_values(["extra", "export"], kind="stable")
    kinds = {each: (parse(each) or ("", "", ""))[2] for each in rows.id.unique()}
    rows["kind"] = rows.id.map(kinds).astype(str)
    # INPI amends one notice from application to grant. A number without a kind is the only
    # publication of that number, if there is just one.
    kind = rows.kind.mask(rows.kind.eq("") | rows.origin.eq("inpi"))
    by_number = kind.groupby(rows.key)
    kind = kind.fillna(by_number.transform("first").where(by_number.transform("nunique") == 1))
    parts = [rows.key, kind.fillna(""), rows.origin.eq(TRANSLATED)]
    rows["publication"] = rows.groupby(parts).ngroup()
    lang = rows.lang.fillna(rows.groupby("publication").lang.transform("first")).fillna("")
    rows["record"] = rows.groupby([rows.publication, lang]).ngroup()
    return rows


def _loans(kept: pd.DataFrame, lenders: pd.DataFrame, name: str) -> pd.DataFrame:
    group = ["record"] if name in TEXT_FIELDS else ["publication", "extra"]
    first = ~lenders.duplicated(group)
    if name in LISTS:
        # A table may have a row for each code, whereas an office's later copy is a correction.
        top = lenders.groupby(group)[["unit", "origin"]].transform("first")
        offices = [origin for origins in OFFICES.values() for origin in origins]
        first |= (lenders.unit == top.unit) & ~top.origin.isin(offices)
    lenders = lenders[first].sort_index().reset_index(names="lender")
    loans = kept[group].reset_index(names="row").merge(lenders, on=group)
    if name not in TEXT_FIELDS:  # An office gives the same facts with each language.
        own = kept.loc[loans.row, ["unit", "origin", "id"]].reset_index(drop=True)
        alike = (own == loans[own.columns]).all(axis=1) & own.origin.isin(["epo", "marec"])
        loans = loans[~alike]
    foreign = (loans.row != loans.lender).groupby(loans.row).transform("any")
    return loans.loc[foreign, ["row", "lender"]]


def _refuse_clashes(rows: Corpus, repeated: pd.DataFrame, paths: list[list[str]]) -> None:
    """An id of the user's own must not stand for two texts, since one would be lost."""
    own = repeated[[not parse(each) for each in repeated.id]].sort_index()
    for field in TEXT_FIELDS if len(own) else ():
        digests = rows.map(_digests, [field], own.index.to_numpy())
        texts = own.assign(text=list(chain.from_iterable(digests))).dropna(subset="text")
        distinct = texts.drop_duplicates(["record", "text"])
        if len(clashes := distinct[distinct.duplicated("record", keep=False)]):
            clash = clashes[clashes.record == clashes.record.iloc[0]]
            files = list(dict.fromkeys(paths[unit][0] for unit in clash.unit))[:2]
            raise InputError(
                f"The id {clash.id.iloc[0]!r} stands for different documents in "
                f"{' and '.join(files)}. Give each document an id of its own."
            )


def _digests(texts: pa.Table) -> list[str | None]:
    return [text and (text_digest(text) or text) for text in texts[0].to_pylist()]


def fetch(corpus: Corpus, name: str, rows: Iterable[int]) -> pa.Array:
    """The column `name` at `rows`, which may be in any order and repeat."""
    distinct, places = np.unique(np.asarray(rows, np.int64), return_inverse=True)
    parts: Iterator[pa.Table] = corpus.map(lambda batch: batch, [name], distinct)
    chunks = [chunk for part in parts for chunk in part[name].chunks] if len(distinct) else []
    return pa.chunked_array(chunks, SCHEMA.field(name).type).combine_chunks().take(places)


def united(lists: pa.Array, groups: np.ndarray) -> pa.Array:
    """For each of `groups`, numbered from zero, the distinct items of its `lists` in order."""
    items, owners = pc.list_flatten(lists), groups[pc.list_parent_indices(lists).to_numpy()]
    pairs = pd.DataFrame({"owner": owners, "item": items.dictionary_encode().indices.to_pandas()})
    kept = pairs.dropna().drop_duplicates().sort_values("owner", kind="stable")
    counts = np.bincount(kept.owner, minlength=groups.max(initial=-1) + 1)
    offsets = pa.array(np.r_[0, counts.cumsum()], pa.int32())
    taken = items.take(kept.index.to_numpy())
    return pa.ListArray.from_arrays(offsets, taken, mask=pa.array(counts == 0))
