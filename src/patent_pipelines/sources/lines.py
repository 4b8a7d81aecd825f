"""Text files in pieces of bounded size."""

import codecs
from collections.abc import Callable, Iterator
from typing import IO

from patent_pipelines.errors import InputError
from patent_pipelines.sources.members import LARGEST_DOCUMENT

BLOCK = 8 << 20


def after_last_line(data: bytes) -> int:
    return data.rfind(b"\n") + 1


def blocks(stream: IO[bytes], cut: Callable[[bytes], int] = after_last_line) -> Iterator[bytes]:
    """`stream` in blocks of whole records, each of which ends with a line feed.

    `cut` gives the end of the last record that is surely whole, or 0.
    """
    held = stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
    # Reads double while a record stays open, so that `cut` sees each byte only a few times.
    while more := stream.read(min(max(BLOCK, len(held)), LARGEST_DOCUMENT + 1 - len(held))):
        held += more
        if end := cut(held):
            yield held[:end]
            held = held[end:]
        if len(held) > LARGEST_DOCUMENT:
            raise InputError(
                f"A line or record runs past {LARGEST_DOCUMENT >> 20} MB, which no patent does. "
                "Its line ends or quotation marks are damaged: download the file again."
            )
    if held:
        yield held if held.endswith(b"\n") else held + b"\n"


def numbered_lines(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Lines from 1, without their ends. Only a line feed ends one, as for `wc` and `paste`."""
    lines = (line.rstrip(b"\r") for block in blocks(stream) for line in block.split(b"\n")[:-1])
    return enumerate(lines, 1)
