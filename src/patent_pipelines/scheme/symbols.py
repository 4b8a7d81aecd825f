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

# These match text whose runs of white space are single spaces.
_SUBCLASS = r"(?P<subclass>[A-HY][ ]?\d\d[ ]?[A-Z])[ ]?"
_REMARK = r"[ ]?(?:\([^()]*\)[ ]?|\[[^][]*\][ ]?)*"
_DATE = r"(?:19|20)\d{6}"
_SYMBOL = re.compile(
    rf"""(?:[1-7](?=[A-H][ ]))?  # the edition, in EP documents before 2006
        {_SUBCLASS}
        (?: (?: (?P<group>\d{{1,4}})[ ]?[/:][ ]?(?P<subgroup>\d{{2,6}})
              | (?P<wipo_group>\d{{4}})(?P<wipo_subgroup>\d{{6}})
              | (?P<main_group>0{{0,2}}[1-9]\d?) )
            (?:[ ](?:{_DATE}|\d{{4}}\.\d\d|[A-Z-])(?:[ ]?[A-Z]){{0,3}})?  # version and flags
          | {_DATE}(?:[ ]?[A-Z]){{1,3}} )?
        (?:(?<=[A-Z]){_DATE}[A-Z ]{{4}})?  # the date of the action, and its office
        {_REMARK}""",
    re.VERBOSE | re.ASCII,
)
_SLASHLESS = re.compile(rf"{_SUBCLASS}(?P<digits>\d{{3,9}}){_REMARK}", re.ASCII)
_COLUMNS = re.compile(r"([A-H]\d\d[A-Z])([ \d]{2}\d)(\d{2,6})\s*", re.ASCII)
_PADDED = re.compile(r"\s*[A-H]\d\d[A-Z]  \d{3,7}\s*", re.ASCII)
# After a single space, only two digits and two are taken for columns, and only in the IPC:
# `A61M 51723` is 5/1723, and `F16D 2500` is a main group of the CPC.
_TWO_AND_TWO = re.compile(r"\s*[A-H]\d\d[A-Z] \d{4}\s*", re.ASCII)


@lru_cache(maxsize=1 << 19)
def canonical(text: str, system: System) -> str | None:
    """A subclass or a full symbol of `system` in canonical form, or None if `text` is neither."""
    text = text.upper()
    if _PADDED.fullmatch(text) or (system == "ipc" and _TWO_AND_TWO.fullmatch(text)):
        text = from_columns(text)
    if not (match := _SYMBOL.fullmatch(" ".join(text.split()))):
        return None
    subclass = match["subclass"].replace(" ", "")
    group = match["group"] or match["wipo_group"] or match["main_group"]
    if system == "ipc" and (subclass[0] == "Y" or int(group or 0) >= 1000):
        return None
    if group is None:
        return subclass
    subgroup = match["subgroup"] or (match["wipo_subgroup"] or "").rstrip("0").ljust(2, "0")
    return f"{subclass}{int(group)}/{subgroup}" if int(group) else None


def is_slashless(text: str) -> bool:
    """Whether `text` has lost its slash (`A61M51723`), so that it takes a scheme to read it.

    That includes `G06F 1516`, which in the IPC `canonical` takes for columns.
    """
    return slashless_parts(text) is not None


def slashless_parts(text: str) -> tuple[str, str] | None:
    """The subclass and the digits of a symbol that has lost its slash."""
    match = _SLASHLESS.fullmatch(" ".join(text.upper().split()))
    if not match or canonical(text, "cpc"):
        return None
    return match["subclass"].replace(" ", ""), match["digits"]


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
