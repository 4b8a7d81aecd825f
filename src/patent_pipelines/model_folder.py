"""The checks around a stored classifier: that it is one, of a known format, and undamaged."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from patent_pipelines.errors import StorageError, UserError
from patent_pipelines.parallel import run_jobs
from patent_pipelines.storage import file_digest, fingerprint, read_json, settled, write_json

Model = TypeVar("Model")

FORMAT_VERSION, FIRST_RELEASED = 4, 3
MANIFEST, CHECKSUMS = "manifest.json", "checksums.json"


def seal(draft: Path, manifest: dict[str, Any]) -> None:
    """The last step of writing a classifier. One without a version gets that of its content."""
    names = (path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file())
    lasting = sorted(name for name in names if not name.startswith("."))
    digests = dict(zip(lasting, run_jobs(file_digest, map(draft.joinpath, lasting)), strict=True))
    version = manifest["version"] or fingerprint(manifest, digests)[:12]
    write_json(draft / MANIFEST, manifest | {"format_version": FORMAT_VERSION, "version": version})
    write_json(draft / CHECKSUMS, digests | {MANIFEST: file_digest(draft / MANIFEST)})


def read_checked(folder: Path, read: Callable[[Path, dict[str, Any]], Model]) -> Model:
    """What `read` makes of the folder and its manifest; again if a run replaces it meanwhile."""
    while True:
        before = _identity(current := settled(folder))
        try:
            model = _read(current, read)
            if _identity(current) == before:
                return model
        except UserError:
            if (settled(folder), _identity(current)) == (current, before):
                raise


def _identity(folder: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (status := (folder / CHECKSUMS).stat()).st_ino, status.st_mtime_ns
    return None


def _read(folder: Path, read: Callable[[Path, dict[str, Any]], Model]) -> Model:
    """Compiled kernels trust the arrays, so every byte is checked first."""
    if not (folder / MANIFEST).is_file():
        inner = sorted(path.parent for path in folder.glob(f"*/{MANIFEST}"))
        advice = f" Did you mean {inner[0]}?" if inner else ""
        raise StorageError(f"{folder} is not a classifier: it has no {MANIFEST}.{advice}")
    try:
        manifest = read_json(folder / MANIFEST)
        if manifest["format_version"] > FORMAT_VERSION:
            raise StorageError(f"{folder} has a newer format. Upgrade patent-pipelines to open it.")
        if manifest["format_version"] < FIRST_RELEASED:
            raise StorageError(f"{folder} is from before the first release. Train it again.")
        digests = read_json(folder / CHECKSUMS)
        found = run_jobs(file_digest, (folder / name for name in digests))
        for (name, digest), actual in zip(digests.items(), found, strict=True):
            if digest != actual:
                raise ValueError(f"{name} has changed")
        return read(folder, manifest)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise StorageError(
            f"The classifier in {folder} is incomplete or damaged ({error}). Copy it again."
        ) from error
