"""Stream files that hold XML documents end to end, zipped or not."""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
from lxml import etree

from patent_pipelines.corpus.schema import SCHEMA, conform
from patent_pipelines.errors import InputError
from patent_pipelines.parallel import batched, run_jobs
from patent_pipelines.sources.reading import Reading

LARGEST_DOCUMENT = 500 << 20
_BLOCK = 4 << 20
_DECLARATION = re.compile(rb"<\?xml\s")
_BOM = b"\xef\xbb\xbf"

RootReaders = Mapping[str, Callable[[etree._Element], dict[str, Any] | str]]
"""By root element: a function that gives a row of the corpus, or the kind of what it skips."""


def is_xml(head: bytes) -> bool:
    return head.lstrip(_BOM + b"\xff\xfe\x00 \t\r\n").startswith(b"<")


def is_zip(head: bytes) -> bool:
    return head.startswith(b"PK")


def read_xml(readers: RootReaders, path: Path) -> Iterator[Reading]:
    with path.open("rb") as stream:
        yield from _read(readers, _documents(stream, ""))


def read_zipped_xml(readers: RootReaders, path: Path) -> Iterator[Reading]:
    """Members that are not XML, such as drawings and DTDs, are passed over."""

    def documents(archive: zipfile.ZipFile) -> Iterator[tuple[str, bytes]]:
        for member in archive.infolist():
            with archive.open(member) as stream:
                head = stream.peek(512)  # type: ignore[attr-defined]
                if is_xml(head) and not member.filename.lower().endswith((".dtd", ".ent")):
                    yield from _documents(stream, f"{member.filename}, ")
                elif is_zip(head):
                    raise InputError(f"It holds another archive, {member.filename}. Unpack it.")

    with zipfile.ZipFile(path) as archive:
        yield from _read(readers, documents(archive))


def text_of(element: etree._Element | None, blocks: Iterable[str] = ()) -> str | None:
    """All text within `element`, with a line for each of the elements named in `blocks`."""
    if element is None:
        return None
    # The line ends of the file are layout. A private-use character marks those that are meant.
    for block in element.iter(*blocks) if blocks else ():
        block.text, block.tail = f"\ue000{block.text or ''}", f"\ue000{block.tail or ''}"
    text = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\ue000"))))


def _documents(stream: IO[bytes], member: str) -> Iterator[tuple[str, bytes]]:
    """Each document's position and bytes. A document begins at its XML declaration."""
    held, number = bytearray(), 0
    while True:
        block = stream.read(_BLOCK)
        searched = max(len(held) - 5, 1)
        held += block
        cuts = [0, *(match.start() for match in _DECLARATION.finditer(held, searched))]
        for start, end in zip(cuts, cuts[1:] if block else [*cuts[1:], len(held)], strict=False):
            document = bytes(held[start:end]).removesuffix(_BOM)
            if document.strip(_BOM + b" \t\r\n"):
                number += 1
                yield f"{member}document {number}", document
        if not block:
            return
        del held[: cuts[-1]]
        if len(held) > LARGEST_DOCUMENT:
            raise InputError(
                f"Its {member}document {number + 1} exceeds {LARGEST_DOCUMENT >> 20} MB."
            )


def _read(readers: RootReaders, documents: Iterable[tuple[str, bytes]]) -> Iterator[Reading]:
    batches = batched(documents, lambda document: len(document[1]), _BLOCK)
    return run_jobs(partial(_read_batch, readers), batches)


def _read_batch(readers: RootReaders, batch: list[tuple[str, bytes]]) -> Reading:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
    reading, rows = Reading(SCHEMA.empty_table()), []
    for position, document in batch:
        try:
            root = etree.fromstring(document, parser)
            if root.tag not in readers:
                raise ValueError(f"<{root.tag}> is not a supported kind of document")
            row = readers[root.tag](root)
        except (etree.XMLSyntaxError, ValueError) as error:
            reading.rejects.append((position, str(error)))
            continue
        if isinstance(row, str):
            reading.skipped[row] += 1
        else:
            rows.append(row)
    reading.documents = conform(pa.Table.from_pylist(rows, SCHEMA), reading.invalid)
    return reading
