"""Lay advice out beside the user's own columns."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.advice.adviser import AUTOMATIC, Advice, Adviser, Request
from patent_pipelines.explanation import COLUMNS
from patent_pipelines.progress import Progress
from patent_pipelines.sources.rows import Rows, stacked
from patent_pipelines.sources.tables.names import REVIEWED, key

_DECIMALS = 4


@dataclass(frozen=True)
class Classified:
    """`statuses` counts the input's rows.

    `counts` is by first subclass. None of its columns has a name that would be read as a patent's.
    """

    table: pa.Table
    counts: pa.Table
    statuses: dict[str, int]

    @classmethod
    def of(
        cls, parts: Iterable[Rows], adviser: Adviser, request: Request, long: bool
    ) -> "Classified":
        own, added, firsts, progress = [], [], [], Progress("Classifying", None, "rows", 0)
        for rows in parts:
            advice = adviser.advise(rows.documents, request, rows.damaged)
            sources, columns = (_long if long else _wide)(advice, adviser, request)
            own.append(rows.cells.take(sources) if long else rows.cells)
            added.append(pa.table(columns))
            best = _ranked(advice, "subclass", 1).select(["symbol", "title"])
            firsts.append(best.append_column("status", advice.verdicts["status"]))
            progress.advance(len(best))
        table, first = stacked(own), pa.concat_tables(firsts).to_pandas()
        ours, taken = stacked(added), set(map(key, table.column_names))
        if key(REVIEWED) not in taken:
            ours = ours.append_column(REVIEWED, pa.nulls(len(ours), pa.string()))
        for name, value in adviser.provenance.items():
            ours = ours.append_column(name, pa.repeat(value, len(ours)))
        for name, column in zip(ours.column_names, ours.columns, strict=True):
            while key(name) in taken:
                name = f"new_{name}"
            rounded = pc.round(column, _DECIMALS) if pa.types.is_floating(column.type) else column
            table = table.append_column(name, rounded)
        counts = (
            first.assign(automatic=first.status == AUTOMATIC)
            .groupby("symbol")
            .agg(
                subclass_title=("title", "first"),
                rows=("status", "size"),
                automatic=("automatic", "sum"),
            )
            .sort_values("rows", ascending=False, kind="stable")
            .reset_index(names="subclass")
        )
        return cls(table, pa.table(counts), first.status.value_counts().to_dict())


def _wide(advice: Advice, adviser: Adviser, request: Request) -> tuple[np.ndarray, dict]:
    level, columns = request.level or adviser.classifier.level, _columns(advice.verdicts)
    if level != "subclass":
        best = _ranked(advice, "subclass", 1)
        columns |= {"subclass": best["symbol"], "subclass_probability": best["probability"]}
    chosen = advice.suggestions.filter((pc.field("level") == level) & pc.field("selected"))
    bounds = np.searchsorted(chosen["row"].to_numpy(), np.arange(len(advice.verdicts) + 1))
    lists = pa.ListArray.from_arrays(bounds, chosen["symbol"].combine_chunks())
    columns["selected_symbols"] = _listed(lists)
    for rank in range(1, request.top_k + 1):
        described = _described(_ranked(advice, level, rank), adviser)
        columns |= {f"{name}_{rank}": column for name, column in described.items()}
    return np.arange(len(advice.verdicts)), columns


def _long(advice: Advice, adviser: Adviser, request: Request) -> tuple[np.ndarray, dict]:
    """A row for each suggestion at each level, and one for a document that has none."""
    shown = advice.suggestions.filter(pc.field("rank") <= request.top_k)
    rows = shown["row"].to_numpy()
    rows = np.concatenate([rows, np.setdiff1d(np.arange(len(advice.verdicts)), rows)])
    order = np.argsort(rows, kind="stable")
    shown = shown.take(pa.array(order, mask=order >= len(shown)))
    columns = _columns(advice.verdicts.take(rows[order])) | _columns(
        shown.select(["level", "rank"])
    )
    return rows[order], columns | _described(shown, adviser) | {"selected": shown["selected"]}


def _ranked(advice: Advice, level: str, rank: int) -> pa.Table:
    """A row for each document, of nulls where it has no such suggestion."""
    found = advice.suggestions.filter((pc.field("level") == level) & (pc.field("rank") == rank))
    return found.take(pc.index_in(pa.array(np.arange(len(advice.verdicts))), found["row"]))


def _described(suggestions: pa.Table, adviser: Adviser) -> dict:
    labels = pc.unique(suggestions["label"]).drop_null()
    # The section and the class show in the symbol, and their titles say little.
    paths = [
        " > ".join(
            f"{each['symbol']} {(each['title'] or '') * (n > 1)}".strip()
            for n, each in enumerate(chain)
        )
        for chain in adviser.ancestors(labels.to_numpy())
    ]
    return {
        "symbol": suggestions["symbol"],
        "symbol_title": suggestions["title"],
        "probability": suggestions["probability"],
        "ancestors": pa.array(paths, pa.string()).take(pc.index_in(suggestions["label"], labels)),
        **{n: _listed(suggestions[n]) for n in COLUMNS.names if n in suggestions.column_names},
    }


def _listed(lists: pa.Array) -> pa.Array:
    joined = pc.binary_join(lists, "; ")
    return pc.if_else(pc.equal(joined, ""), None, joined)


def _columns(table: pa.Table) -> dict:
    return dict(zip(table.column_names, table.columns, strict=True))
