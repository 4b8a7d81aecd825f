"""Put the slash back into symbols that lost it, such as HUPD's."""

from collections.abc import Callable
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.scheme.slashless import resolve
from patent_pipelines.scheme.symbols import SYSTEMS, System
from patent_pipelines.sources.merging import united


class Slashes:
    """`known` gives a system's real symbols. `unsettled` are the codes cut short for doubt."""

    def __init__(self, known: Callable[[System], set[str]]) -> None:
        self._known = cache(known)
        self.unsettled: set[tuple[System, str]] = set()

    def are_lost_in(self, table: pa.Table) -> bool:
        return any(_slashless(table[system]) for system in SYSTEMS)

    def restored(self, table: pa.Table) -> pa.Table:
        for system in SYSTEMS:
            if lost := _slashless(table[system]):
                known = self._known(system)
                found = {code: resolve(code, system, known) for code in lost}
                self.unsettled |= {(system, c) for c in lost if "/" not in (found[c] or "")}
                lists = table[system].combine_chunks()
                codes = [found.get(code, code) for code in lists.values.to_pylist()]
                lists = pa.ListArray.from_arrays(lists.offsets, pa.array(codes, pa.string()))
                column = united(lists, np.arange(len(lists)))
                table = table.set_column(table.column_names.index(system), system, column)
        return table


def _slashless(codes: pa.ChunkedArray) -> list[str]:
    distinct = pc.unique(pc.list_flatten(codes))
    return distinct.filter(pc.match_substring_regex(distinct, "^[^/]{5,}$")).to_pylist()
