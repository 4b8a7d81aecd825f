"""PatentsView's release on Zenodo: the tables that a range of dates needs, and its cut."""

import logging
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq
import requests

from patent_pipelines.cache import NO_CACHE
from patent_pipelines.corpus.schema import SCHEMA
from patent_pipelines.errors import InputError
from patent_pipelines.sources.download.listings import record_files
from patent_pipelines.sources.download.options import DownloadOptions
from patent_pipelines.sources.download.remote import Remote
from patent_pipelines.sources.options import IngestOptions
from patent_pipelines.sources.reading import FACTS
from patent_pipelines.storage import replacing

logger = logging.getLogger(__name__)

YEARLY = {
    "patentsview_claims": ("claims", "g_claims"),
    "patentsview_summaries": ("description", "g_brf_sum_text"),
    "patentsview_descriptions": ("description", "g_detail_desc_text"),
}
"""The records that have a file a year: the field that each serves, and its table."""
_NEEDED = ("g_patent", "g_cpc_current", "g_us_patent_citation")
_WANTED = ("g_patent_abstract", "g_ipc_at_issue")
"""Older releases keep the abstract in g_patent."""
_SUFFIX, _ROWS_AT_ONCE = ".tsv.zip", 1024


def tables(session: requests.Session, url: str, options: DownloadOptions) -> list[Remote]:
    years = range(options.first_date.year, options.last_date.year + 1)
    remotes = _record(session, url, _NEEDED, _WANTED)
    for record, (field, table) in YEARLY.items():
        if field in options.patentsview_texts:
            names = [f"{table}_{year}" for year in years]
            remotes += _record(session, getattr(options.urls, record), names)
    return remotes


def _record(
    session: requests.Session, url: str, needed: Iterable[str], wanted: Iterable[str] = ()
) -> list[Remote]:
    names = [table + _SUFFIX for table in (*needed, *wanted)]
    remotes = record_files(session, url, names)
    for name in sorted(set(names) - {remote.name for remote in remotes}):
        if name.removesuffix(_SUFFIX) in needed:
            raise InputError(f"{url} lists no {name}. The release covers 1976 to 2024.")
        logger.warning("%s lists no %s, so the cut goes without it.", url, name)
    return remotes


def cut_paths(options: DownloadOptions, folder: Path) -> list[Path]:
    """The patents, then the codes of those that they cite. The names say what was asked for."""
    parts = ["grants", options.first_date, options.last_date, *sorted(options.patentsview_texts)]
    stem = "_".join(map(str, parts))
    return [folder / f"{stem}.parquet", folder / f"{stem}.cited_codes.parquet"]


def write_cut(paths: list[Path], options: DownloadOptions, folder: Path) -> None:
    """The patents are written last, so that their file marks a finished cut."""
    from patent_pipelines.sources.parsed import read_all, side_files
    from patent_pipelines.sources.rejects import checked_rejects

    first, last = options.first_date, options.last_date
    logger.info("Cutting PatentsView's tables to the grants from %s to %s.", first, last)
    with TemporaryDirectory(prefix=".", dir=paths[0].parent) as scratch:
        reading = IngestOptions(first_date=first, last_date=last)
        parsed = read_all(paths, reading, NO_CACHE, Path(scratch))
        if rejects := checked_rejects(parsed, reading.reject_share).to_pylist():
            example = "{file}, {position}: {reason}".format(**rejects[0])
            logger.warning("%d rows cannot be read. The first is in %s.", len(rejects), example)
        if not _rows(shards := [shard for each in parsed for shard in each.shards]):
            raise InputError(f"PatentsView's tables hold no grant from {first} to {last}.")
        documents, cited_codes = cut_paths(options, folder)
        if _rows(facts := side_files(parsed, FACTS)):  # An empty file would fail `ingest`.
            _gather(facts, cited_codes)
        _gather(shards, documents)


def _rows(shards: list[Path]) -> int:
    return sum(pq.read_metadata(shard).num_rows for shard in shards)


def _gather(shards: list[Path], path: Path) -> None:
    with replacing(path) as draft, pq.ParquetWriter(draft, SCHEMA, compression="zstd") as writer:
        for shard in shards:
            with pq.ParquetFile(shard) as file:
                for batch in file.iter_batches(_ROWS_AT_ONCE):
                    writer.write_batch(batch)
