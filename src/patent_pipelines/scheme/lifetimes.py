"""Which symbols are no longer in force."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.scheme.published import described_subclasses, is_whole, tree_rows
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import DEPTHS, System

INVENTORY = pa.schema({"symbol": pa.string(), "created": pa.date32(), "expired": pa.date32()})
"""WIPO's inventory of IPC symbols. `expired` is null for a symbol in force."""


def retired(
    symbols: Iterable[str], rows: pa.Table | None, lifetimes: pa.Table | None, system: System
) -> set[str]:
    """Those of `symbols` that the scheme in `rows` lacks, or that expired in `lifetimes`.

    A scheme speaks only of the subclasses and levels that it has, and not of later symbols.
    """
    asked = set(symbols)
    tree = tree_rows(rows, system) if rows else None
    gone = _absent(asked, tree) if tree else set()
    if system != "ipc" or not lifetimes:
        return gone
    edition = pc.max(tree["edition"]).as_py() if tree else None
    known = lifetimes.filter(pc.is_in(lifetimes["symbol"], pa.array(asked, pa.string())))
    # Of two inventories, the later has the later dates: a symbol can expire, and be used again.
    latest = known.group_by("symbol").aggregate([("created", "max"), ("expired", "max")])
    for row in latest.to_pylist():
        created, expired = row["created_max"], row["expired_max"]
        if expired and not (created and created > expired):
            gone.add(row["symbol"])
        elif created and edition and f"{created:%Y.%m}" > edition:
            gone.discard(row["symbol"])
    return gone


def _absent(symbols: set[str], tree: pa.Table) -> set[str]:
    with_groups = described_subclasses(tree)
    with_subgroups = described_subclasses(tree, "subgroup")
    whole, listed = is_whole(with_groups), set(tree["symbol"].to_pylist())
    # Some subclasses of a whole edition have no subgroups at all.
    all_subgroups = whole and bool(with_subgroups)

    def is_absent(symbol: str) -> bool:
        if symbol[:4] not in with_groups:
            return whole
        return symbol.endswith("/00") or all_subgroups or symbol[:4] in with_subgroups

    return set(filter(is_absent, symbols - listed))


def withdrawn_labels(
    scheme: Scheme, rows: pa.Table | None, lifetimes: pa.Table | None
) -> np.ndarray:
    """(labels,): which of the scheme's subclasses, groups and subgroups are `retired`."""
    symbols = scheme.labels["symbol"]
    asked = symbols.filter(scheme.depths >= DEPTHS.index("subclass")).to_pylist()
    gone = retired(asked, rows, lifetimes, scheme.system)
    return pc.is_in(symbols, pa.array(gone, pa.string())).to_numpy()
