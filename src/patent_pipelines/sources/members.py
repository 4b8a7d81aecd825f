"""The files within a download, however they are packed."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any
from uuid import uuid4

from patent_pipelines.errors import InputError

HEAD = 64 << 10
LARGEST_DOCUMENT = 250 << 20
DEEPEST_PACKING = 6
"""Layers of archive and compression. The EPO's deliveries have three."""
LARGEST_EXPANSION, FREE_EXPANSION = 200, 256 << 20
"""Past its first bytes, a file may unpack to this many times its size. Real ones reach 30."""
DAMAGE = (OSError, EOFError, zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError)
"""What reading a damaged archive raises."""

_ZIP = b"PK\x03\x04", b"PK\x05\x06"
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh[1-9]1AY&SY": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}
# Hidden files, notes that come with downloads, and what lies beside a folder of parquet shards.
_NOT_DATA = re.compile(
    r"\.[^.].*|~\$.*|(readme|licen[sc]e)(\.\w+)?|thumbs\.db|desktop\.ini|__macosx"
    r"|_success|_(common_)?metadata|_\w+\.json|_rejects\.parquet",
    re.IGNORECASE,
)


def is_data(name: str) -> bool:
    return not any(map(_NOT_DATA.fullmatch, PurePosixPath(name).parts))


@dataclass
class Member:
    """One unpacked file. It can be read once, and only until the next member is drawn.

    `name` is its place, as in `week.zip/ipg260106.xml`. `head` is its first `HEAD` bytes, which
    `stream` gives again. `path` is the user's file, and `packed` says whether it holds this one.
    """

    name: str
    head: bytes
    stream: IO[bytes]
    path: Path
    packed: bool
    scratch: Path

    def local(self) -> Path:
        """The member as a file on disk, for readers that must seek. It uses up `stream`."""
        if not self.packed:
            return self.path
        if not (copy := self.scratch / "member").exists():
            self.scratch.mkdir()
            with copy.open("wb") as file:
                shutil.copyfileobj(self.stream, file, 1 << 20)
        return copy


def members(path: Path, scratch: Path) -> Iterator[Member]:
    """`path` itself, or all that it holds. Temporary copies go under `scratch`."""
    allowed = _Allowance(path.stat().st_size)
    with path.open("rb") as stream:
        yield from _unpack(path.name, stream, 0, path, scratch, allowed)


def unpacks_within(path: Path, most: int, scratch: Path) -> bool:
    """Whether all that `path` holds is at most `most` bytes. It reads no further than that."""
    for member in members(path, scratch):
        if member.head.startswith(_ZIP):  # Any other than a workbook has been unpacked.
            most -= sum(entry.file_size for entry in zipfile.ZipFile(member.stream).infolist())
        else:
            while most >= 0 and (block := member.stream.read(1 << 20)):
                most -= len(block)
        if most < 0:
            return False
    return True


class _Allowance:
    """How much each layer of one file may still unpack to."""

    def __init__(self, size: int) -> None:
        self._left = [FREE_EXPANSION + LARGEST_EXPANSION * size] * (DEEPEST_PACKING + 1)

    def check(self, depth: int, size: int) -> None:
        if size > self._left[depth]:
            raise InputError(
                f"It unpacks to over {LARGEST_EXPANSION} times its size, which no patent data "
                "does. If it is sound, unpack it first."
            )

    def spend(self, depth: int, size: int) -> None:
        self.check(depth, size)
        self._left[depth] -= size


class _Metered(io.RawIOBase):
    """A stream that gives `head` again, and counts what follows."""

    def __init__(self, head: bytes, rest: IO[bytes], allowed: _Allowance, depth: int) -> None:
        self._head, self._rest, self._allowed, self._depth = io.BytesIO(head), rest, allowed, depth
        allowed.spend(depth, len(head))

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if count := self._head.readinto(buffer):
            return count
        count = self._rest.readinto(buffer)  # type: ignore[attr-defined]
        self._allowed.spend(self._depth, count)
        return count


def _unpack(
    name: str, source: IO[bytes], depth: int, path: Path, scratch: Path, allowed: _Allowance
) -> Iterator[Member]:
    if depth > DEEPEST_PACKING:
        raise InputError(f"{name} is packed more than {DEEPEST_PACKING} layers deep.")
    head = source.read(HEAD)
    stream: IO[bytes] = io.BufferedReader(_Metered(head, source, allowed, depth), HEAD)

    def inner(place: str, content: IO[bytes]) -> Iterator[Member]:
        return _unpack(place, content, depth + 1, path, scratch, allowed)

    with ExitStack() as stack:
        stack.callback(shutil.rmtree, own := scratch / uuid4().hex, ignore_errors=True)
        member = Member(name, head, stream, path, depth > 0, own)
        if opener := next((o for mark, o in _COMPRESSIONS.items() if re.match(mark, head)), None):
            plain = re.sub(r"\.(gz|bz2|xz)$", "", name, flags=re.IGNORECASE)
            yield from inner(plain, stack.enter_context(opener(stream)))
        elif head[257:262] == b"ustar":
            tar = stack.enter_context(tarfile.open(fileobj=stream, mode="r|", bufsize=HEAD))
            for item in tar:
                if item.isfile() and is_data(item.name) and (file := tar.extractfile(item)):
                    allowed.check(depth + 1, item.size)
                    yield from inner(f"{name}/{item.name.removeprefix('./')}", file)
            while stream.read(HEAD):  # A compression's checksum lies past the archive's end.
                pass
        elif head.startswith(_ZIP):
            archive = stack.enter_context(zipfile.ZipFile(local := member.local()))
            entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
            allowed.check(depth + 1, sum(entry.file_size for entry in entries))
            if {"xl/workbook.xml", "xl/workbook.bin", "mimetype"} & set(archive.namelist()):
                member.stream = stack.enter_context(local.open("rb"))
                yield member  # A workbook is a zip, but one table.
                return
            for entry in entries:
                if not entry.is_dir() and is_data(entry.filename):
                    with _opened(archive, entry) as file:
                        yield from inner(f"{name}/{entry.filename}", file)
        else:
            yield member


def _opened(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(entry)
    except RuntimeError as error:  # A password, or a method that Python lacks.
        raise InputError(f"{entry.filename} cannot be unpacked ({error}). Unzip it.") from error
