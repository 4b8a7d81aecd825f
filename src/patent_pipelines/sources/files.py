"""Find the input files of a run."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from patent_pipelines.corpus.schema import column_name
from patent_pipelines.errors import InputError
from patent_pipelines.scheme.published import COLUMNS
from patent_pipelines.sources.pairs import REQUIRED
from patent_pipelines.sources.table import partition_of
from patent_pipelines.storage import file_digest, fingerprint, is_data_dir

_CITED_CODES = "cited_codes.parquet"
# Hidden files, notes that come with downloads, and what lies beside a folder of parquet shards.
_NOT_DATA = re.compile(
    r"\..*|(readme|licen[sc]e)(\.\w+)?|thumbs\.db|desktop\.ini|__macosx"
    r"|_success|_(common_)?metadata|_\w+\.json|_rejects\.parquet",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class PatentFiles:
    """The files that make a corpus. With no `source`, the synthetic demo stands in for it."""

    source: list[Path]
    extra: list[Path]
    cited_codes: list[Path]

    @classmethod
    def find(cls, source: Path | None, extra: Path | None, default: Path) -> Self:
        """Only a `source` that was not given, with no file in `default`, means the demo."""
        files = {"source": _source_files(source, default), "extra": _given("extra", extra)}
        beside = [
            path.with_name(f"{path.stem}.{_CITED_CODES}")
            for paths in files.values()
            for path in paths
        ]
        cited = {p for p in [*beside, *files["source"], *files["extra"]] if _is_cited_codes(p)}
        patents = {}
        for name, paths in files.items():
            patents[name] = [
                path
                for path in paths
                if path not in cited and not _is_scheme(path) and not _is_pairs(path)
            ]
            if paths and not patents[name]:
                where = extra if name == "extra" else source or default
                raise InputError(
                    f"{where} holds only schemes, pairs or cited codes, and no patents."
                )
        if patents["extra"] and not patents["source"]:
            raise InputError(f"extra needs a source to tune and test on, and {default} is empty.")
        return cls(patents["source"], patents["extra"], sorted(cited))

    @cached_property
    def fingerprint(self) -> str:
        """Of the files' names and contents, wherever they lie."""
        return _fingerprint(self.source, self.extra, self.cited_codes)

    def listing(self) -> dict[str, list[Path]]:
        return {"source": self.source, "extra": self.extra, "cited codes": self.cited_codes}


@dataclass(frozen=True)
class SchemeFiles:
    """The scheme tables in `schemes` (`given`) and those among the source's files."""

    given: list[Path]
    in_source: list[Path]

    @classmethod
    def find(cls, schemes: Path | None, source: Path | None, default: Path) -> Self:
        given = list(filter(_is_scheme, _given("schemes", schemes)))
        if schemes and not given:
            columns = ", ".join(sorted(COLUMNS))
            raise InputError(f"{schemes} holds no scheme: a parquet table with {columns}.")
        return cls(given, list(filter(_is_scheme, _source_files(source, default))))

    @cached_property
    def fingerprint(self) -> str:
        return _fingerprint(self.given, self.in_source)

    def listing(self) -> dict[str, list[Path]]:
        return {"schemes": self.given, "source": self.in_source}


@dataclass(frozen=True)
class PairFiles:
    """The English-French tables in `pairs` or, without it, among the source's files."""

    paths: list[Path]

    @classmethod
    def find(cls, pairs: Path | None, source: Path | None, default: Path) -> Self:
        files = _given("pairs", pairs) if pairs else _source_files(source, default)
        found = list(filter(_is_pairs, files))
        if pairs and not found:
            raise InputError(f"{pairs} holds no pairs: a parquet table with the columns en and fr.")
        return cls(found)

    @cached_property
    def fingerprint(self) -> str:
        return _fingerprint(self.paths)

    def listing(self) -> dict[str, list[Path]]:
        return {"pairs": self.paths}


def _fingerprint(*groups: list[Path]) -> str:
    return fingerprint(
        [[(p.name, partition_of(p), file_digest(p)) for p in paths] for paths in groups]
    )


def _source_files(source: Path | None, default: Path) -> list[Path]:
    return _given("source", source) if source else _files_under(default)


def _given(name: str, path: Path | None) -> list[Path]:
    if path is None:
        return []
    if not path.exists():
        raise InputError(f"The {name} path {path} does not exist.")
    if files := [path] if path.is_file() else _files_under(path):
        return files
    raise InputError(f"The {name} folder {path} holds no data files.")


def _files_under(folder: Path) -> list[Path]:
    """The data files in `folder` and its subfolders, in order of name."""
    found = []
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        # A data_dir within the source holds this project's outputs, not input.
        if not (_NOT_DATA.fullmatch(path.name) or is_data_dir(path)):
            found += _files_under(path) if path.is_dir() else [path]
    return found


def _is_cited_codes(path: Path) -> bool:
    return path.name.lower().endswith(_CITED_CODES) and path.is_file()


def _is_scheme(path: Path) -> bool:
    return set(_columns(path)) >= COLUMNS


def _is_pairs(path: Path) -> bool:
    return set(map(column_name, _columns(path))) >= REQUIRED


def _columns(path: Path) -> list[str]:
    try:
        return pq.read_schema(path).names
    except pa.ArrowInvalid:
        return []
