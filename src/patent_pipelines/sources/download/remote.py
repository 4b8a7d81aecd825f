"""A published file, and the checks that a copy of it must pass."""

import gzip
import hashlib
import math
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Self
from urllib.parse import unquote, urlsplit

from patent_pipelines.errors import InputError
from patent_pipelines.sources.members import DAMAGE

# No separator, drive or leading dot: the file stays in its folder, and is not hidden.
_PLAIN_NAME = re.compile(r"\w[\w.+,()@= -]{0,199}")
_SIZE_PRECISION = 2e-7
"""The USPTO lists sizes as 32-bit floats, so their last digits are wrong."""


@dataclass(frozen=True)
class Remote:
    """`checksum` is an algorithm and a digest, as in `md5:f74f...`."""

    name: str
    url: str
    size: int | None = None
    checksum: str | None = None

    def __post_init__(self) -> None:
        if not _PLAIN_NAME.fullmatch(self.name):
            raise InputError(f"{self.name!r} is no plain file name, so nothing is saved under it.")

    @classmethod
    def at(cls, url: str) -> Self:
        return cls(unquote(PurePosixPath(urlsplit(url).path).name), url)

    def is_in(self, folder: Path) -> bool:
        """A quick look is enough, since a download takes its name only once it has no `fault`."""
        path = folder / self.name
        if not path.is_file() or self._size_fault(path):
            return False
        return not self.name.endswith(".zip") or zipfile.is_zipfile(path)

    def fault(self, copy: Path) -> str | None:
        return self._size_fault(copy) or self._checksum_fault(copy) or self._packing_fault(copy)

    def _size_fault(self, copy: Path) -> str | None:
        if not (size := copy.stat().st_size):
            return "it is empty"
        if self.size is None or math.isclose(size, self.size, rel_tol=_SIZE_PRECISION):
            return None
        return f"it has {size:,} bytes, and {self.size:,} are listed"

    def _checksum_fault(self, copy: Path) -> str | None:
        if self.checksum is None:
            return None
        algorithm, _, listed = self.checksum.partition(":")
        with copy.open("rb") as stream:
            digest = hashlib.file_digest(stream, algorithm).hexdigest()
        return None if digest == listed else f"its {algorithm} is {digest}, and {listed} is listed"

    def _packing_fault(self, copy: Path) -> str | None:
        with copy.open("rb") as stream:
            head = stream.read(4)
        try:
            if self.name.endswith(".zip") or head == b"PK\x03\x04":
                with zipfile.ZipFile(copy) as archive:
                    member = archive.testzip()
                return f"{member} within it fails its CRC" if member else None
            if self.name.endswith((".gz", ".tgz")) or head.startswith(b"\x1f\x8b"):
                with gzip.open(copy) as unpacked:
                    while unpacked.read(1 << 22):
                        pass
        except (*DAMAGE, RuntimeError) as error:
            return f"it cannot be unpacked ({error})"
        return None
