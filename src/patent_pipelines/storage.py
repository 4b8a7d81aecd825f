"""Fingerprints, atomic folders and locks.

A stored result is a folder. It is written beside its place and renamed into it, with a stamp that
lists its files and the fingerprint of everything that went into it.
"""

import json
import logging
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from xxhash import xxh3_128

from patent_pipelines.errors import StorageError

logger = logging.getLogger(__name__)

# Parquet readers skip names that begin with an underscore, so a folder of shards opens as is.
STAMP, SUMMARY = "_stamp.json", "_summary.json"
MODEL_FILES = {".safetensors", ".bin", ".json", ".model", ".txt"}
"""The suffixes of the files that make a Hugging Face model."""
_RUN = "run"


def fingerprint(*parts: Any) -> str:
    """A digest of plain values, whatever the order of their dictionary keys."""
    return xxh3_128(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def file_digest(path: Path) -> str:
    """A process reads a file for this only once, unless it changes."""
    status = path.stat()
    return _digest(path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _digest(path: Path, *_: int) -> str:
    digest = xxh3_128()
    with path.open("rb") as stream:
        while block := stream.read(1 << 22):
            digest.update(block)
    return digest.hexdigest()


def folder_digest(folder: Path, suffixes: Collection[str]) -> str:
    """Of the files with `suffixes`, at any depth."""
    files = sorted(path for path in folder.rglob("*") if path.suffix in suffixes and path.is_file())
    return fingerprint([file_digest(path) for path in files if path.name not in (STAMP, SUMMARY)])


@cache
def code_fingerprint(subpackage: str = "") -> str:
    """Changes with any file of this package, format versions included."""
    return folder_digest(Path(__file__).parent / subpackage, {".py", ".html", ".xml"})


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold `folder` for this process alone, waiting for any other that has it."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(_beside(folder, "lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        logger.warning("Waiting for another run to finish with %s", folder.parent)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def holding(data_dir: Path) -> AbstractContextManager[None]:
    """Keep other runs out of a whole data folder."""
    return locked(data_dir / _RUN)


def is_data_dir(folder: Path) -> bool:
    """Whether `folder` has the lock of `holding`."""
    return _beside(folder / _RUN, "lock").exists()


@contextmanager
def writing(folder: Path, made_from: str = "", resume: bool = False) -> Iterator[Path]:
    """Yield a draft folder that replaces `folder` only if the block succeeds.

    With `resume`, an interrupted draft with the fingerprint `made_from` is yielded again. Files
    that someone else put into `folder` move to the new one.
    """
    folder = folder.resolve()
    with locked(folder):
        if settled(folder) != folder:
            settled(folder).rename(folder)
        if folder.exists() and not (folder / STAMP).exists() and any(folder.iterdir()):
            raise StorageError(f"{folder} holds other files. Move them, or choose another folder.")
        drafts = _beside(folder, "draft")
        draft = drafts / (made_from or "new")
        if not (resume and draft.exists()):
            shutil.rmtree(drafts, ignore_errors=True)
            draft.mkdir(parents=True)
        try:
            yield draft
            _publish(draft, folder, made_from)
        finally:
            if not (resume and draft.exists()):
                shutil.rmtree(drafts, ignore_errors=True)


@contextmanager
def scratch_in(draft: Path, resume: bool = False) -> Iterator[Path]:
    """A folder for large temporary files, on the disk of the results and never among them.

    With `resume`, a failure leaves it for the next attempt.
    """
    scratch = draft / ".scratch"
    scratch.mkdir(exist_ok=True)
    try:
        yield scratch
    except BaseException:
        if not resume:
            shutil.rmtree(scratch)
        raise
    shutil.rmtree(scratch)


def link(source: str | Path, target: str | Path) -> None:
    """A second name for a stored file, which never changes, or a copy where the disk has none."""
    Path(target).unlink(missing_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def duplicate(folder: Path, place: Path) -> None:
    """Give `place` the stored files of `folder`."""
    shutil.copytree(
        folder, place, ignore=shutil.ignore_patterns(STAMP), copy_function=link, dirs_exist_ok=True
    )


def settled(folder: Path) -> Path:
    """Where the last complete version of `folder` is, should a kill have cut its replacement."""
    previous = _beside(folder.resolve(), "previous")
    return previous if not folder.exists() and previous.exists() else folder


def stored_fingerprint(folder: Path) -> str | None:
    """What `folder` was made from, or None if it is absent or its files are not as written."""
    stamp = _read_stamp(folder)
    sizes = _sizes(folder)
    whole = all(sizes.get(name) == size for name, size in stamp.get("files", {}).items())
    return stamp.get("fingerprint") if whole else None


def _publish(draft: Path, folder: Path, made_from: str) -> None:
    for killed in draft.rglob(".*.draft"):  # What `replacing` left of an earlier attempt.
        killed.unlink()
    written = _sizes(draft)
    write_json(draft / STAMP, {"fingerprint": made_from, "files": written})
    for name in written:
        with (draft / name).open("rb+") as stream:
            os.fsync(stream.fileno())
    for name in _sizes(folder).keys() - _read_stamp(folder).get("files", {}).keys() - set(written):
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / name, draft / name, follow_symlinks=False)
    previous = _beside(folder, "previous")
    shutil.rmtree(previous, ignore_errors=True)
    if folder.exists():
        folder.rename(previous)
    draft.rename(folder)
    shutil.rmtree(previous, ignore_errors=True)


def _beside(folder: Path, suffix: str) -> Path:
    return folder.with_name(f".{folder.name}.{suffix}")


def _sizes(folder: Path) -> dict[str, int]:
    paths = (path for path in sorted(folder.rglob("*")) if path != folder / STAMP)
    sizes = {
        path: path.stat().st_size if path.is_file() else 0
        for path in paths
        if path.is_file() or path.is_symlink()
    }
    return {path.relative_to(folder).as_posix(): size for path, size in sizes.items()}


def _read_stamp(folder: Path) -> dict[str, Any]:
    try:
        return read_json(folder / STAMP)
    except (OSError, ValueError):
        return {}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft of the file `path`, which then appears whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _beside(path, f"{os.getpid()}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False), "utf-8")


def drafted_bytes(data_dir: Path) -> int:
    """What interrupted runs have left, which the next one takes over or deletes."""
    drafts = (draft for depth in ("*", "*/*") for draft in data_dir.glob(f"{depth}/.*.draft"))
    return sum(sum(_sizes(draft).values()) for draft in drafts)


def read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8"))
