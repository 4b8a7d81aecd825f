"""Which files a source has: from the USPTO's, Zenodo's and Hugging Face's lists."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeVar
from urllib.parse import quote

import requests

from patent_pipelines.errors import InputError
from patent_pipelines.sources.download.connection import TIMEOUT_SECONDS, explained
from patent_pipelines.sources.download.options import DownloadOptions
from patent_pipelines.sources.download.remote import Remote

Entry = TypeVar("Entry")

_INPI_TABLE = "inpi_new_final"
_TABLE = re.compile(r"\.(csv|tsv|jsonl|parquet|zip|gz|bz2|xz)$")


@dataclass(frozen=True, order=True)
class _Issue:
    day: date
    revision: int
    name: str
    url: str
    size: int


def weekly_files(session: requests.Session, url: str, options: DownloadOptions) -> list[Remote]:
    """One zip a week: a re-issue such as `ipg260106_r2.zip` is listed beside its original."""
    first, last = options.first_date, options.last_date
    issues = sorted(_listed(session, url, _issues))
    weeks = {issue.day: issue for issue in issues if first <= issue.day <= last}
    if not weeks:
        span = f" Its weeks run from {issues[0].day} to {issues[-1].day}." if issues else ""
        raise InputError(
            f"{url} lists no weekly file from {first} to {last}.{span} "
            "Give another download.first_date or download.last_date."
        )
    return [Remote(issue.name, issue.url, issue.size) for issue in weeks.values()]


def _issues(listing: Any) -> Iterable[_Issue]:
    for file in listing["bulkDataProductBag"][0]["productFileBag"]["fileDataBag"]:
        if file["fileTypeText"] == "Data" and (name := file["fileName"]).endswith(".zip"):
            revision = int(found[1]) if (found := re.search(r"_r(\d+)\.zip$", name)) else 0
            day = date.fromisoformat(file["fileDataFromDate"])
            yield _Issue(day, revision, name, file["fileDownloadURI"], int(file["fileSize"]))


def record_files(session: requests.Session, url: str, names: Iterable[str]) -> list[Remote]:
    """Those of `names` that a Zenodo record has."""
    wanted = set(names)

    def read(record: Any) -> Iterable[Remote]:
        for file in record["files"]:
            if file["key"] in wanted:
                yield Remote(file["key"], file["links"]["self"], file["size"], file["checksum"])

    return _listed(session, url, read)


def inpi_files(session: requests.Session, url: str, options: DownloadOptions) -> list[Remote]:
    """The table that the paper's code reads or, failing that, every table of the data set.

    A `url` that is not a Hugging Face list of files is the file itself.
    """
    base, is_list = re.subn(r"/api(/datasets/.+)/tree/", r"\1/resolve/", url.rstrip("/"))
    if not is_list:
        return [Remote.at(url)]

    def read(entries: Any) -> Iterable[Remote]:
        for entry in entries:
            if entry["type"] == "file" and _TABLE.search(path := entry["path"]):
                checksum = f"sha256:{entry['lfs']['oid']}" if entry.get("lfs") else None
                yield Remote(
                    path.replace("/", "_"), f"{base}/{quote(path)}", entry["size"], checksum
                )

    if not (tables := _listed(session, f"{url}?recursive=true", read)):
        raise InputError(f"{url} lists no table.")
    return [table for table in tables if _INPI_TABLE in table.name] or tables


def _listed(
    session: requests.Session, url: str, read: Callable[[Any], Iterable[Entry]]
) -> list[Entry]:
    with explained(url):
        response = session.get(url, timeout=TIMEOUT_SECONDS)
        response.raise_for_status()
    try:
        return list(read(response.json()))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            f"{url} does not answer with a list of files. It may have moved, or want a sign-in."
        ) from None
