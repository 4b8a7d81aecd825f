"""Spell classification symbols one way (`H01C3/08`), and cut them to a level."""

import re
from functools import lru_cache
from typing import Literal

System = Literal["cpc", "ipc"]
SYSTEMS: tuple[System, ...] = ("cpc", "ipc")

Level = Literal["subclass", "group", "subgroup"]
LEVELS: tuple[Level, ...] = ("subclass", "group", "subgroup")
"""The levels that a classifier answers at."""
DEPTHS = ("section", "class", *LEVELS)

_SYMBOL = re.compile(
    r"""(?P<section>[A-HY])\s*(?P<class>\d\d)\s*(?P<subclass>[A-Z])\s*
        (?: (?P<group>\d{1,4})\s*/\s*(?P<subgroup>\d{2,6})
          | (?P<wipo_group>\d{4})(?P<wipo_subgroup>\d{6}) )?
        \s*(?:\(.*\))?""",
    re.VERBOSE | re.ASCII,
)
_COLUMNS = re.compile(r"([A-H]\d\d[A-Z])([ \d]{2}\d)(\d{2,6})\s*")


@lru_cache(maxsize=1 << 19)
def canonical(text: str, system: System) -> str | None:
    """A subclass or a full symbol of `system` in canonical form, or None if `text` is neither."""
    match = _SYMBOL.fullmatch(" ".join(text.upper().split()))
    if not match or (system == "ipc" and match["section"] == "Y"):
        return None
    subclass = match["section"] + match["class"] + match["subclass"]
    group = match["group"] or match["wipo_group"]
    if group is None:
        return subclass
    subgroup = match["subgroup"] or match["wipo_subgroup"].rstrip("0").ljust(2, "0")
    return f"{subclass}{int(group)}/{subgroup}" if int(group) else None


def from_columns(text: str) -> str:
    """Put the slash into a fixed-width IPC symbol (`B60R  900`). Any other text is unchanged."""
    match = _COLUMNS.fullmatch(text.lstrip())
    return f"{match[1]}{match[2]}/{match[3]}" if match else text


def path(symbol: str) -> list[str]:
    """A canonical symbol's cuts by its digits, from its section down. See `DEPTHS`."""
    cuts = [symbol[:1], symbol[:3], symbol[:4]]
    if "/" in symbol:
        cuts += [symbol.partition("/")[0] + "/00", symbol]
    return cuts


def levels_to(level: Level) -> tuple[Level, ...]:
    """`level` and the levels above it, from the subclass down."""
    return LEVELS[: LEVELS.index(level) + 1]
