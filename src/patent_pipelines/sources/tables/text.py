"""A file's bytes as lines of text."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

from patent_pipelines.errors import InputError
from patent_pipelines.sources.members import LARGEST_DOCUMENT

# Offered more, the detector often takes French for a Baltic or Central European language.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 latin-1 mac-roman cp850"
_BLOCK = 1 << 20
TOO_LARGE = f"over {LARGEST_DOCUMENT >> 20} MB"


def encoding_of(sample: bytes) -> str | None:
    """None if `sample` is not text."""
    import chardet

    name = chardet.detect(sample, include_encodings=_ENCODINGS.split())["encoding"]
    # As in a browser. In a spreadsheet's file, the bytes where the two differ are quotes and `œ`.
    return "cp1252" if name == "ISO-8859-1" else name


def file_encoding(path: Path) -> str:
    """Judged from where the file stops being ASCII, however late that is."""
    with path.open("rb") as stream:
        for block in iter(lambda: stream.read(_BLOCK) + stream.readline(_BLOCK), b""):
            if b"\0" in block:
                return encoding_of(block) or "utf-8"
            if not block.isascii():
                telling = b"\n".join(line for line in block.splitlines() if not line.isascii())
                return encoding_of(telling) or "utf-8"
    return "utf-8"


def open_text(path: Path, encoding: str) -> IO[str]:
    """Every line end reads as a line feed."""
    return path.open(encoding=encoding, errors="replace")


def lines(stream: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(partial(stream.readline, LARGEST_DOCUMENT + 1), ""), 1):
        if len(line) > LARGEST_DOCUMENT:
            raise InputError(f"Line {number} is {TOO_LARGE}. Save the table with a row per line.")
        # Files that were joined end to end have byte-order marks and end-of-file marks within.
        yield line.lstrip("\ufeff\x1a")
