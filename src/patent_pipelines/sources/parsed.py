"""Parse each input file once, into a folder of parquet that is kept by the file's content."""

import logging
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from patent_pipelines.cache import Cache
from patent_pipelines.corpus.corpus import write_shards
from patent_pipelines.corpus.schema import SCHEMA
from patent_pipelines.parallel import run_jobs
from patent_pipelines.progress import tracked
from patent_pipelines.sources import patentsview
from patent_pipelines.sources.files import files_fingerprint
from patent_pipelines.sources.formats import read_file
from patent_pipelines.sources.options import IngestOptions
from patent_pipelines.sources.parallel_text import LINES, aligned
from patent_pipelines.sources.reading import PAIRS, Reading
from patent_pipelines.storage import (
    SUMMARY,
    code_fingerprint,
    fingerprint,
    read_json,
    stored_fingerprint,
    write_json,
    writing,
)

logger = logging.getLogger(__name__)

Readings = Iterable[tuple[Path, Reading]]
_SMALL_FILE, _MANY_FILES, _ROWS_AT_ONCE = 1 << 20, 256, 256
_CODE = ("sources", "corpus", "scheme")


@dataclass(frozen=True)
class Parsed:
    """What one file held, or a bundle of small files, or a join of several."""

    folder: Path
    summary: dict[str, Any]

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(folder, read_json(folder / SUMMARY))

    @property
    def shards(self) -> list[Path]:
        return [self.folder / name for name in self.summary["shards"]]

    @property
    def filled(self) -> np.ndarray:
        """(documents, columns): which cells have a value."""
        cells = (np.load(shard.with_suffix(".npy")) for shard in self.shards)
        return np.concatenate([np.zeros((0, len(SCHEMA)), bool), *cells])

    def side(self, kind: str) -> list[Path]:
        return [self.folder / f"{kind}.parquet"] * (kind in self.summary["side"])


def side_files(parsed: Iterable[Parsed], kind: str) -> list[Path]:
    return [path for each in parsed for path in each.side(kind)]


def read_all(
    paths: Sequence[Path], options: IngestOptions, cache: Cache, scratch: Path
) -> list[Parsed]:
    """In the order of `paths`, after what is joined from several of them."""
    store, bundles = _Store((cache.folder or scratch) / "parsed"), _bundles(paths)
    sizes = [sum(path.stat().st_size for path in bundle) // 1000 + 1 for bundle in bundles]
    job = partial(_parse, store, options, scratch)
    done = run_jobs(job, bundles, ahead=8, portable=True, wide=True)
    found = list(tracked(done, "Reading files", "kB", sizes))
    parsed = [each for each, _ in found]
    if paths:
        new = sum(count for _, count in found)
        logger.info("Parsed %d of %d files, and reused %d.", new, len(paths), len(paths) - new)

    def join(prefix: str, read: Callable[[dict[str, list[Path]]], Iterable[Reading]]) -> None:
        kinds = {kind for each in parsed for kind in each.summary["side"] if prefix in kind}
        if tables := {kind: side_files(parsed, kind) for kind in sorted(kinds)}:
            parts = [each for each in parsed if kinds & set(each.summary["side"])]
            files = [Path(file) for each in parts for file in each.summary["paths"]]
            content = files_fingerprint(files), dates
            joined = partial(map, lambda reading: (files[0], reading))
            parsed.insert(0, store.get(files, content, lambda: joined(read(tables)), prefix))

    dates = options.first_date, options.last_date
    join(patentsview.PREFIX, lambda tables: patentsview.join(tables, *dates, scratch))
    join(LINES, lambda tables: (Reading(side={PAIRS: pairs}) for pairs in aligned(tables[LINES])))
    store.prune()
    return parsed


def _parse(
    store: "_Store", options: IngestOptions, scratch: Path, bundle: list[Path]
) -> tuple[Parsed, int]:
    """Also the number of files that were not stored already."""
    new: list[Path] = []

    def readings() -> Readings:
        new.extend(bundle)
        return ((path, each) for path in bundle for each in read_file(path, options, scratch))

    content = files_fingerprint(bundle), options.columns, options.date_order
    return store.get(bundle, content, readings), len(new)


def _bundles(paths: Sequence[Path]) -> list[list[Path]]:
    """A folder for each of thousands of one-patent files would cost more than parsing them.

    Bundles end at names chosen by their hash, so that a new file changes only its own.
    """
    small = [path.stat().st_size < _SMALL_FILE for path in paths]
    bundles, closed = list[list[Path]](), True
    if sum(small) <= _MANY_FILES:
        return [[path] for path in paths]
    for path, joins in zip(paths, small, strict=True):
        if closed or not joins:
            bundles.append([])
        bundles[-1].append(path)
        closed = not joins or int(fingerprint(path.name), 16) % _MANY_FILES == 0
    return bundles


class _Store:
    """A folder for each set of paths, replaced when their content or the readers change."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(
        self, paths: list[Path], content: Any, read: Callable[[], Readings], kind: str = ""
    ) -> Parsed:
        folder = self._folder / fingerprint(kind, paths[0])
        made_from = fingerprint(list(map(code_fingerprint, _CODE)), content)
        if stored_fingerprint(folder) != made_from:
            with writing(folder, made_from) as draft:
                _write(read(), paths, draft)
        return Parsed.load(folder)

    def prune(self) -> None:
        """The text of a file that the user has removed does not linger."""
        for summary in self._folder.glob(f"*/{SUMMARY}"):
            if not all(Path(path).exists() for path in read_json(summary)["paths"]):
                shutil.rmtree(summary.parent)


def _write(readings: Readings, paths: list[Path], folder: Path) -> None:
    total, rows, rejects = Reading(), list[dict[str, Any]](), list[list[str]]()
    understood = Counter(dict.fromkeys(map(str, paths), 0))
    writers: dict[str, pq.ParquetWriter] = {}

    def held() -> pa.Table:
        documents = total.with_rows(rows).documents
        rows.clear()
        return documents

    def documents(stack: ExitStack) -> Iterator[pa.Table]:
        for path, reading in readings:
            understood[str(path)] += reading.understood
            total.skipped.update(reading.skipped)
            total.invalid.update(reading.invalid)
            total.unused = sorted({*total.unused, *reading.unused})
            rejects.extend([str(path), *reject] for reject in reading.rejects)
            for kind, table in filter(lambda side: len(side[1]), reading.side.items()):
                if kind not in writers:
                    file = folder / f"{kind}.parquet"
                    writer = pq.ParquetWriter(file, table.schema, compression="zstd")
                    writers[kind] = stack.enter_context(writer)
                writers[kind].write_table(table)
            if rows and (len(reading.documents) or len(rows) >= _ROWS_AT_ONCE):
                yield held()
            rows.extend(reading.rows)
            if len(reading.documents):
                yield reading.documents
        yield held()

    with ExitStack() as stack:
        shards = write_shards(documents(stack), folder, marked=True)
    summary = {
        "paths": list(map(str, paths)),
        "shards": shards,
        "side": list(writers),
        "understood": understood,
        "rejects": rejects,
        **{name: getattr(total, name) for name in ("skipped", "invalid", "unused")},
    }
    write_json(folder / SUMMARY, summary)
