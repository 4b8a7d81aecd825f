"""One tree from the rows of all the scheme files at hand."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from patent_pipelines.errors import InputError
from patent_pipelines.scheme.scheme import LABELS, Scheme
from patent_pipelines.scheme.symbols import DEPTHS, System, path
from patent_pipelines.scores import NO_LABEL

COLUMNS = ("symbol", "parent", "level", "title", "lang", "edition")
ROWS = pa.schema(dict.fromkeys(["system", *COLUMNS], pa.string()))
"""What every scheme file becomes. A row without a `level` only gives a title."""
ROW_LEVELS = ("section", "class", "subclass", "main_group", "subgroup")
UNDATED = "undated"
_WHOLE = 600
"""The subclasses of a whole edition. The IPC has had over 600 since 1968."""


def read_scheme(rows: pa.Table, system: System, lang: str) -> Scheme | None:
    """The tree of `system` in `rows`, with titles in `lang` where a file has them."""
    tree = tree_rows(rows, system)
    if not len(tree):
        return None
    edition = pc.max(tree["edition"]).as_py() or UNDATED
    tree = _rooted(tree.select(["symbol", "parent", "level"]))
    titled = rows.filter((pc.field("system") == system) & pc.field("title").is_valid())
    tree = tree.append_column("title", _titles(tree["symbol"], titled, lang))
    return Scheme(system, _labels(tree, system), edition)


def tree_rows(rows: pa.Table, system: System) -> pa.Table:
    """A row for each symbol. A subclass is as in the newest edition that has its groups.

    An edition that stops at main groups comes last, and none counts after a whole one.
    """
    rows = rows.select(ROWS.names).drop_columns("title")
    rows = rows.filter((pc.field("system") == system) & pc.field("level").is_valid())
    names = rows["edition"].fill_null("")
    deep = pc.unique(names.filter(pc.equal(rows["level"], "subgroup"))).to_pylist()
    parts: list[pa.Table] = []
    covered: set[str] = set()
    for name in sorted(pc.unique(names).to_pylist(), key=lambda n: (n in deep, n), reverse=True):
        edition = rows.filter(pc.equal(names, name))
        taken = pc.is_in(_subclasses(edition), pa.array(covered, pa.string()))
        parts.append(edition.filter(pc.invert(taken)))
        covered |= (own := described_subclasses(edition))
        if is_whole(own):
            break
    tree = pa.concat_tables(parts) if parts else rows
    return tree.take(pc.index_in(pc.unique(tree["symbol"]), tree["symbol"]))


def described_subclasses(rows: pa.Table, level: str = "main_group") -> set[str]:
    """The subclasses for which `rows` go down to `level`."""
    return set(pc.unique(_subclasses(rows.filter(pc.field("level") == level))).to_pylist())


def is_whole(subclasses: set[str]) -> bool:
    return len(subclasses) >= _WHOLE


def _subclasses(rows: pa.Table) -> pa.ChunkedArray:
    return pc.utf8_slice_codeunits(rows["symbol"], 0, 4)


def _rooted(tree: pa.Table) -> pa.Table:
    """`tree` with the sections and classes that a file of one subclass leaves out."""
    present = set(tree.filter(pc.binary_length(pc.field("symbol")) <= 4)["symbol"].to_pylist())
    missing = {
        cut: {"symbol": cut, "parent": parent, "level": level}
        for subclass in pc.unique(_subclasses(tree)).to_pylist()
        for level, parent, cut in zip(DEPTHS, [None, *path(subclass)], path(subclass), strict=False)
        if cut not in present
    }
    return pa.concat_tables([pa.Table.from_pylist(list(missing.values()), tree.schema), tree])


def _titles(symbols: pa.ChunkedArray, rows: pa.Table, lang: str) -> pa.ChunkedArray:
    """The newest title in `lang`, or else in English, or else in any language."""
    choices = {
        "language": pc.index_in(rows["lang"], pa.array([lang, "en"])),
        "edition": pc.index_in(rows["edition"], pc.unique(rows["edition"]).sort("descending")),
    }
    order = pc.sort_indices(pa.table(choices), [(name, "ascending") for name in choices])
    return rows["title"].take(order.take(pc.index_in(symbols, rows["symbol"].take(order))))


def _labels(tree: pa.Table, system: System) -> pa.Table:
    depths = pc.index_in(tree["level"], pa.array(ROW_LEVELS)).to_numpy()
    parents = pc.index_in(tree["parent"], tree["symbol"]).fill_null(NO_LABEL).to_numpy()
    # A main group is also the subgroup that takes what its own subgroups do not.
    (groups,) = (depths == DEPTHS.index("group")).nonzero()
    labels = pa.concat_tables([tree, tree.take(groups)])
    depths = np.concatenate([depths, depths[groups] + 1])
    parents = np.concatenate([parents, groups])

    (children,) = (parents != NO_LABEL).nonzero()
    links = coo_array((children + 1, (children, parents[children])), shape=(len(labels),) * 2)
    _, trees = connected_components(links, directed=False)
    above = (depths[parents] + 1) * (parents != NO_LABEL)
    misplaced = above.clip(max=len(DEPTHS) - 1) != depths
    in_a_loop = ~np.isin(trees, trees[parents == NO_LABEL])
    for faulty in (misplaced, in_a_loop):
        if faulty.any():
            symbol = labels["symbol"][faulty.argmax()]
            raise InputError(
                f"The {system.upper()} scheme is not a tree at {symbol}: "
                "each symbol needs a parent one level above it."
            )
    columns = {"level": pa.array(DEPTHS).take(depths), "parent": pa.array(parents)}
    return pa.table(columns | {name: labels[name] for name in ("symbol", "title")}, LABELS)
