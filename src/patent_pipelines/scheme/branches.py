"""Which labels lie under the symbols that a user names, and which replace withdrawn ones."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.errors import InputError
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import DEPTHS, System, canonical
from patent_pipelines.scores import NO_LABEL

NO_BRANCH = -1


def branch_of(prefix: str, system: System) -> tuple[str, str]:
    """The (level, symbol) of `A`, `A61`, `A61B`, `A61B 5` or `A61B 5/02`. `/00` is the group."""
    text = prefix.strip().upper().rstrip("*/ ")
    if re.fullmatch(r"[A-HY]( ?\d\d)?", text):
        return DEPTHS[len(text) > 1], text.replace(" ", "")
    if re.fullmatch(r"[A-HY] ?\d\d ?[A-Z] *\d{1,4}", text):
        text += "/00"
    if not (symbol := canonical(text, system)):
        raise InputError(f"'{prefix}' is no {system.upper()} symbol, such as A61 or A61B5/00.")
    return "subclass" if "/" not in symbol else "group" if symbol[
        -3:
    ] == "/00" else "subgroup", symbol


def owners(scheme: Scheme, branches: Sequence[tuple[str, str]]) -> np.ndarray:
    """(labels,): the position of the deepest of `branches` that holds each, or `NO_BRANCH`.

    Without a published scheme, a subgroup holds those whose digits begin with its own.
    """
    found, symbols = np.full(len(scheme), NO_BRANCH), scheme.labels["symbol"]
    for depth, level in enumerate(DEPTHS):
        own = sorted((symbol, n) for n, (at, symbol) in enumerate(branches) if at == level)
        names, numbers = [symbol for symbol, _ in own], np.array([*(n for _, n in own), NO_BRANCH])
        places = pc.index_in(symbols, pa.array(names, pa.string())).fill_null(-1).to_numpy()
        found = np.where(scheme.depths == depth, numbers[places], found)
    for symbol, number in own if scheme.edition is None else ():
        found[pc.starts_with(symbols, symbol).to_numpy()] = number
    parents = scheme.labels["parent"].to_numpy()
    labels = above = np.flatnonzero(found == NO_BRANCH)
    while len(labels):
        labels, above = (
            labels[parents[above] != NO_LABEL],
            parents[above][parents[above] != NO_LABEL],
        )
        found[labels] = found[above]
        labels, above = labels[found[labels] == NO_BRANCH], above[found[labels] == NO_BRANCH]
    return found


def allowed(scheme: Scheme, keep: Sequence[str], exclude: Sequence[str]) -> np.ndarray:
    """(labels,): those within `keep`, or all if it is empty, less those within `exclude`.

    The deeper of two nested branches decides, and the levels above an allowed label stay.
    """
    branches = [branch_of(prefix, scheme.system) for prefix in (*keep, *exclude)]
    owner = owners(scheme, branches)
    found = np.where(owner == NO_BRANCH, not keep, owner < len(keep))
    above = scheme.ancestors[found]
    found[above[above != NO_LABEL]] = True
    if not found[scheme.of_level("subclass")].any():
        raise InputError("The model knows no symbol within the branches that are asked for.")
    return found


def heirs(scheme: Scheme, withdrawn: np.ndarray) -> np.ndarray:
    """(labels,): the label itself, or the nearest live subgroup above a withdrawn one.

    It is `NO_LABEL` where that ancestor is of a higher level, whose own answer then stands.
    """
    found, parents = np.arange(len(scheme), dtype=np.int32), scheme.labels["parent"].to_numpy()
    group = DEPTHS.index("group")
    while len(gone := np.flatnonzero(withdrawn[found] & (scheme.depths[found] > group))):
        found[gone] = parents[found[gone]]
    # A main group's own subgroup, /00, takes what is left of the others.
    mains = np.flatnonzero(scheme.matches("/00$") & (scheme.depths > group))
    main_of = np.full(len(scheme), NO_LABEL, np.int32)
    main_of[parents[mains]] = mains
    risen = scheme.depths[found] < scheme.depths
    found[risen] = main_of[found[risen]]
    above = scheme.ancestors[:, : group + 1]
    return np.where((withdrawn[above] & (above != NO_LABEL)).any(axis=1), NO_LABEL, found)
