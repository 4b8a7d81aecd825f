"""Costly results of single texts, such as vectors and translations, kept by their content."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from xxhash import xxh3_128_digest

from patent_pipelines.errors import StorageError
from patent_pipelines.parallel import spans
from patent_pipelines.progress import Progress


@dataclass(frozen=True)
class Cache:
    """With no `folder`, nothing is kept."""

    folder: Path | None = None
    fingerprint = ""
    """What a cache holds never changes a result."""

    def through(
        self,
        name: str,
        texts: Sequence[str],
        compute: Callable[[list[str]], Iterable[bytes]],
        title: str | None,
        shard: int,
    ) -> list[bytes]:
        """The result for each of `texts`. `name` stands for all else that results depend on.

        Only distinct texts that are new are computed, `shard` at a time. Each shard is committed,
        so an interruption costs one at most. Progress is logged under `title`, if there is one.
        """
        path = self.folder / f"{name}.sqlite" if self.folder else ":memory:"
        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
        keys = {text: xxh3_128_digest(text.encode()) for text in texts}
        try:
            with closing(sqlite3.connect(path)) as store:
                store.execute("CREATE TABLE IF NOT EXISTS kept (key BLOB PRIMARY KEY, value BLOB)")
                found = {
                    text: row[0]
                    for text, key in keys.items()
                    for row in store.execute("SELECT value FROM kept WHERE key = ?", [key])
                }
                new = [text for text in keys if text not in found]
                progress = Progress(title, len(keys), "texts", len(found)) if title else None
                for part in filter(None, (new[span] for span in spans(len(new), shard))):
                    found.update(zip(part, compute(part), strict=True))
                    with store:
                        rows = [(keys[text], found[text]) for text in part]
                        store.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", rows)
                    if progress:
                        progress.advance(len(part))
        except sqlite3.DatabaseError as error:
            raise StorageError(f"Cannot use {path}: {error}. It is safe to delete.") from error
        return [found[text] for text in texts]


NO_CACHE = Cache()


@dataclass(frozen=True)
class Workspace:
    """What long work keeps between attempts. `scratch` lasts until the work is done."""

    cache: Cache = NO_CACHE
    scratch: Path | None = None

    def checkpoint(self, name: str) -> Path | None:
        return self.scratch / f"{name}.checkpoint" if self.scratch else None
