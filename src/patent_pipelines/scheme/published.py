"""Read an edition of a scheme from its table: `symbol, parent, level, title, lang, edition`."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from patent_pipelines.errors import InputError
from patent_pipelines.scheme.scheme import LABELS, Scheme
from patent_pipelines.scheme.symbols import DEPTHS, System
from patent_pipelines.scores import NO_LABEL

COLUMNS = {"symbol", "parent", "level", "title", "lang", "edition"}


def read_scheme(files: Sequence[Path], system: System, lang: str) -> Scheme | None:
    """The newest edition of `system` among `files`, with titles in `lang` where a file has them."""
    tables = {path: pd.read_parquet(path, columns=sorted(COLUMNS)) for path in files}
    tables = {path: table for path, table in tables.items() if _system(table) == system}
    if not tables:
        return None
    order = sorted(tables, key=lambda path: (str(tables[path].edition.max()), len(tables[path])))
    table = tables[order[-1]].drop_duplicates("symbol")
    for other in map(tables.__getitem__, order):
        titles = other[other.lang == lang].drop_duplicates("symbol").set_index("symbol").title
        table = table.assign(title=titles.reindex(table.symbol).array).fillna(
            {"title": table.title}
        )
    return Scheme(system, _labels(table, order[-1]), str(table.edition.max()))


def _system(table: pd.DataFrame) -> System | None:
    """Only the CPC has section Y and groups numbered from 2000."""
    if table.empty:
        return None
    return "cpc" if table.symbol.str.contains(r"^Y|[A-Z]2\d{3}/").any() else "ipc"


def _labels(table: pd.DataFrame, path: Path) -> pa.Table:
    table = table.assign(level=table.level.replace("main_group", "group"))
    # A main group is also the subgroup that takes what its own subgroups do not.
    groups = table[table.level == "group"]
    labels = pd.concat([table, groups.assign(level="subgroup", parent=groups.symbol)])
    labels["parent"] = parents = pd.Index(table.symbol).get_indexer(labels.parent)

    depths = pd.Index(DEPTHS).get_indexer(labels.level)
    (children,) = (parents != NO_LABEL).nonzero()
    above = (depths[parents] + 1) * (parents != NO_LABEL)
    links = coo_array((children + 1, (children, parents[children])), shape=(len(labels),) * 2)
    trees, _ = connected_components(links, directed=False)
    in_order = (above.clip(max=len(DEPTHS) - 1) == depths).all()
    if not in_order or trees != len(labels) - len(children):
        raise InputError(f"{path} is not a tree: each symbol needs a parent one level above it.")
    return pa.Table.from_pandas(labels[LABELS.names], LABELS, False).replace_schema_metadata()
