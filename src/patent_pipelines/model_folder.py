"""The checks around a stored classifier: that it is one, of a known format, and undamaged."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from patent_pipelines.errors import StorageError
from patent_pipelines.parallel import run_jobs
from patent_pipelines.storage import file_digest, read_json, write_json

FORMAT_VERSION, FIRST_RELEASED = 4, 3
MANIFEST, CHECKSUMS = "manifest.json", "checksums.json"


def seal(draft: Path, manifest: dict[str, Any]) -> None:
    """The last step of writing a classifier."""
    write_json(draft / MANIFEST, manifest)
    names = (path.relative_to(draft).as_posix() for path in draft.rglob("*") if path.is_file())
    lasting = sorted(name for name in names if not name.startswith("."))
    write_json(draft / CHECKSUMS, {name: file_digest(draft / name) for name in lasting})


@contextmanager
def opened(folder: Path) -> Iterator[dict[str, Any]]:
    """Yield the manifest. Compiled kernels trust the arrays, so every byte is checked first."""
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
        yield manifest
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise StorageError(
            f"The classifier in {folder} is incomplete or damaged ({error}). Copy it again."
        ) from error
