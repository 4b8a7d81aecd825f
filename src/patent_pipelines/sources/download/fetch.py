"""Download the named sources, each into a subfolder of its name."""

import logging
from pathlib import Path

import requests
from pydantic import SecretStr

from patent_pipelines.cache import NO_CACHE, Cache
from patent_pipelines.errors import InputError, ParameterError
from patent_pipelines.progress import Progress
from patent_pipelines.sources.download import patentsview
from patent_pipelines.sources.download.connection import checked_key, connect, entrust
from patent_pipelines.sources.download.options import DownloadOptions, SourceName
from patent_pipelines.sources.download.remote import Remote
from patent_pipelines.sources.download.sources import SOURCES
from patent_pipelines.sources.download.transfer import MB, DamagedDownloadError, transfer
from patent_pipelines.storage import locked

logger = logging.getLogger(__name__)


def download(
    options: DownloadOptions,
    folder: Path,
    uspto_key: SecretStr | None = None,
    cache: Cache = NO_CACHE,
) -> list[Path]:
    """The files of `options.sources` under `folder`. Only those not yet there are fetched.

    A source that fails does not stop the others: one `InputError` names every failure at the end.
    PatentsView's whole tables go in `cache` or, without one, in a hidden subfolder.
    """
    if folder.exists() and not folder.is_dir():
        raise ParameterError(f"download needs a folder as its source, and {folder} is a file.")
    keys = {name: checked_key(uspto_key) for name in options.sources if SOURCES[name].keyed}
    paths, faults = [], []
    with locked(folder / "download"):
        for name in options.sources:
            if terms := SOURCES[name].terms:
                logger.warning(terms)
            try:
                with connect() as session:
                    if name in keys:
                        entrust(session, keys[name], getattr(options.urls, name))
                    paths += _obtain(session, name, options, folder / name, cache)
            except InputError as error:
                faults.append(f"{name}: {error} To change the address, give {_parameters(name)}.")
    if faults:
        raise InputError("\n".join(faults))
    logger.info("Downloads are in %s. Next: kedro run --pipeline ingest", folder)
    return paths


def _obtain(
    session: requests.Session, name: SourceName, options: DownloadOptions, to: Path, cache: Cache
) -> list[Path]:
    source = SOURCES[name]
    if not source.cut:
        return _fetch(session, name, source.files(session, options), to)
    cut = patentsview.cut_paths(options, to)
    if cut[0].exists():
        logger.info("%s: %s is already there.", name, cut[0].name)
    else:
        store = cache.folder / name if cache.folder else to / ".tables"
        tables = _fetch(session, name, source.files(session, options), store)
        patentsview.write_cut(tables, options, to)
        logger.info("%s: the whole tables in %s only serve to cut other dates.", name, store)
    return [path for path in cut if path.exists()]


def _fetch(session: requests.Session, name: str, remotes: list[Remote], folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    missing = [remote for remote in remotes if not remote.is_in(folder)]
    sizes = [remote.size for remote in missing if remote.size]
    listed = f", {sum(sizes) / MB:,.0f} MB" if sizes else ""
    logger.info("%s: %d of %d files to fetch%s.", name, len(missing), len(remotes), listed)
    progress, damaged = Progress(name, len(missing), "files", 0), []
    for remote in missing:
        logger.info("Fetching %s", remote.name)
        try:
            transfer(session, remote, folder)
        except DamagedDownloadError as error:
            damaged.append(str(error))
        progress.advance()
    if damaged:
        raise InputError(" ".join(damaged))
    return [folder / remote.name for remote in remotes]


def _parameters(name: SourceName) -> str:
    return " or ".join(f"download.urls.{url}" for url in SOURCES[name].urls)
