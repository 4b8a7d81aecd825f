"""The user's table of symbols' beginnings and teams."""

import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from patent_pipelines.errors import InputError
from patent_pipelines.sources.members import members
from patent_pipelines.sources.tables.cells import plain
from patent_pipelines.sources.tables.loader import is_table, sheets
from patent_pipelines.sources.tables.names import key
from patent_pipelines.sources.tables.sheet import Sheet

_NAMES = (
    r"(symbol|ipc|cpc|cib)?(prefix(es?)?|symbole?s?|codes?)|ipc|cpc|cib|(sub)?class|branch",
    r"(examiner|examining|art)?(teams?|units?|division|directorate)(name)?|equipe|service",
)


def read_teams(path: Path) -> list[tuple[str, str]]:
    """(prefix, team) pairs. A cell may list several prefixes."""
    with TemporaryDirectory() as scratch:
        pairs = [
            pair
            for member in members(path, Path(scratch))
            if is_table(member)
            for sheet in sheets(member, lambda header: len(_places(header)))
            if len(_places(sheet.header)) == len(_NAMES)
            for pair in _pairs(sheet, path)
        ]
    if not pairs:
        raise InputError(f"{path} needs rows under the two columns 'prefix' and 'team'.")
    return pairs


def _places(header: Sequence[str]) -> list[int]:
    found = ([n for n, name in enumerate(header) if re.fullmatch(p, key(name))] for p in _NAMES)
    return [places[0] for places in found if places]


def _pairs(sheet: Sheet, path: Path) -> list[tuple[str, str]]:
    pairs = []
    for batch in sheet.batches():
        for number, reason in batch.broken:
            raise InputError(f"Cannot read {path}, {sheet.position(number)}: {reason}.")
        columns = (plain(batch.cells[n].combine_chunks()) for n in _places(sheet.header))
        for number, prefixes, team in zip(batch.numbers, *columns, strict=True):
            if not (prefixes and team):
                raise InputError(f"{path}, {sheet.position(number)}, lacks its prefix or its team.")
            pairs += [(each, team) for each in re.split(r"\s*[;,\n]\s*", prefixes) if each]
    return pairs
