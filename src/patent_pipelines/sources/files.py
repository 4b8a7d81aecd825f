"""Find the input files of a run, in their order of precedence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from patent_pipelines.errors import InputError
from patent_pipelines.sources.members import is_data
from patent_pipelines.sources.tables import partition_of
from patent_pipelines.storage import file_digest, fingerprint, is_data_dir

_CITED_CODES = "cited_codes.parquet"
_USPTO_WEEK = re.compile(r"(i?p[ag]b?\d{6,8}(?:_wk\d\d)?)(?:_r(\d+))?\.", re.IGNORECASE)
_INPI_WEEK = re.compile(r"FR_FR(NEW|AMD)ST36_(\d{4})_(\d\d)", re.IGNORECASE)


@dataclass(frozen=True)
class PatentFiles:
    """The files that make a corpus. With no `source`, the synthetic demo stands in for it.

    `replaced` counts the weekly files that are left out because they were issued again.
    """

    source: list[Path]
    extra: list[Path]
    cited_codes: list[Path]
    replaced: int = 0

    @classmethod
    def find(cls, source: Path | None, extra: Path | None, default: Path) -> Self:
        """Only a `source` that was not given, with no file in `default`, means the demo."""
        own = _given("source", source) if source else _files_under(default)
        more = _given("extra", extra)
        if more and not own:
            raise InputError(f"extra needs a source to tune and test on, and {default} is empty.")
        beside = (path.with_name(f"{path.stem}.{_CITED_CODES}") for path in (source, extra) if path)
        current = _current(own), _current(more)
        replaced = len(own) + len(more) - sum(map(len, current))
        return cls(*current, list(filter(Path.is_file, beside)), replaced)

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(list(map(files_fingerprint, self.listing().values())))

    def listing(self) -> dict[str, list[Path]]:
        return {"source": self.source, "extra": self.extra, "cited codes": self.cited_codes}


@dataclass(frozen=True)
class GivenFiles:
    """The files of a parameter such as `schemes`; none if it is not given."""

    name: str
    paths: list[Path]

    @classmethod
    def find(cls, **parameter: Path | None) -> Self:
        ((name, path),) = parameter.items()
        return cls(name, _given(name, path))

    @cached_property
    def fingerprint(self) -> str:
        return files_fingerprint(self.paths)

    def listing(self) -> dict[str, list[Path]]:
        return {self.name: self.paths}


def files_fingerprint(paths: Sequence[Path]) -> str:
    """Of the files' names and contents, wherever they lie."""
    return fingerprint([(path.name, partition_of(path), file_digest(path)) for path in paths])


def _given(name: str, path: Path | None) -> list[Path]:
    if path is None:
        return []
    if not path.exists():
        raise InputError(f"The {name} path {path} does not exist.")
    if files := [path] if path.is_file() else _files_under(path):
        return files
    raise InputError(f"The {name} folder {path} holds no data files.")


def _files_under(folder: Path) -> list[Path]:
    """The data files in `folder` and its subfolders, oldest first as far as their names tell."""
    found = []
    for path in sorted(folder.iterdir(), key=_age) if folder.is_dir() else ():
        # A data_dir within the source holds this project's outputs, not input.
        if is_data(path.name) and not is_data_dir(path):
            found += _files_under(path) if path.is_dir() else [path]
    return found


def _age(path: Path) -> list[str]:
    """Numbers sort by value, and INPI's amended notices come after the new ones of their week."""
    name = _INPI_WEEK.sub(lambda m: f"FR_{m[2]}_{m[3]}_{int(m[1].upper() == 'AMD')}", path.name)
    return [re.sub(r"\d+", lambda number: number[0].zfill(20), name), path.name]


def _current(paths: list[Path]) -> list[Path]:
    """Less the USPTO's weeks that have a later revision, as `ipg260106_r1.zip` is of its week."""
    weeks = {
        path: (match[1].lower(), int(match[2] or 0))
        for path in paths
        if (match := _USPTO_WEEK.match(path.name))
    }
    latest = dict(sorted(weeks.values()))
    return [path for path in paths if path not in weeks or latest[weeks[path][0]] == weeks[path][1]]
