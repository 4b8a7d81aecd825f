"""Stream the records of an XML file through lxml, on all cores.

A record is parsed without what precedes it, so no DTD or entity declaration ever reaches lxml.
"""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from threading import Lock
from typing import TypeVar

import numpy as np
from lxml import etree

from patent_pipelines.errors import InputError
from patent_pipelines.parallel import run_jobs
from patent_pipelines.sources import members
from patent_pipelines.sources.reading import Reading
from patent_pipelines.sources.xml.entities import resolve
from patent_pipelines.sources.xml.markup import Markup

Record = TypeVar("Record")

_BLOCK = 7 << 20
_INTERPRETER = Lock()
"""lxml lets go of Python's lock at every query. Threads that queried together would mostly wait."""
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_ROOT = re.compile(r"\s*(?=<).*?<(?:[\w.-]+:)?([A-Za-z][\w.-]*)[\s>/]", re.DOTALL)
_ENCODING = re.compile(rb"\s*<\?xml[^>]*encoding\s*=\s*[\"']([\w.-]+)")
_OPENING = re.compile(rb"<(?:[\w.-]+:)?\Z")


def root_name(member: members.Member) -> str | None:
    """The first element's name without its prefix, or None if `member` is not XML."""
    head = member.head.decode("utf-16" if member.head.startswith(_UTF16) else "utf-8-sig", "ignore")
    root = _ROOT.match(_COMMENT.sub("", head)) if head.lstrip().startswith("<") else None
    return root[1] if root else None


def read_records(
    member: members.Member,
    markup: Markup,
    read: Callable[[etree._Element], Record],
    gather: Callable[[list[Record]], Reading],
) -> Iterator[Reading]:
    """`read` each record, which it rejects by a `ValueError`, and `gather` them in batches."""
    declared = _ENCODING.match(member.head)
    encoding = declared[1].decode() if declared else "UTF-8"
    try:
        etree.XMLParser(encoding=encoding)
    except LookupError:
        raise InputError(f"Its encoding, {encoding}, is unknown.") from None
    job, before = partial(_read_chunk, markup, encoding, read, gather), 0
    for reading, count, faults in run_jobs(job, _chunks(member, markup), ahead=1, spare=2):
        reading.rejects += [(f"document {before + number}", why) for number, why in faults]
        before += count
        yield reading


def parse(flattened: bytes | memoryview | str, parser: etree.XMLParser) -> etree._Element:
    """What `Markup.cut` gave for a record, as a tree. Any fault is a `ValueError`."""
    if isinstance(flattened, str):
        raise ValueError(flattened)
    try:
        return etree.fromstring(flattened, parser)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_UNDECLARED_ENTITY:
            return parse(resolve(bytes(flattened)), parser)
        reason = re.sub(r", line \d+, column \d+$", "", error.msg).strip()
        reason = reason.replace("xmlParseEntityRef: no name", "a bare &")
        raise ValueError(f"it is not well-formed XML: {reason}") from error


def new_parser(encoding: str = "UTF-8") -> etree.XMLParser:
    return etree.XMLParser(
        encoding=encoding,
        resolve_entities=False,
        no_network=True,
        huge_tree=True,
        collect_ids=False,
    )


def _read_chunk(
    markup: Markup,
    encoding: str,
    read: Callable[[etree._Element], Record],
    gather: Callable[[list[Record]], Reading],
    chunk: memoryview | None,
) -> tuple[Reading, int, list[tuple[int, str]]]:
    if chunk is None:
        return Reading(), 1, [(1, f"it exceeds {members.LARGEST_DOCUMENT >> 20} MB")]
    parser, records, faults = new_parser(encoding), [], []
    pieces = list(markup.cut(chunk))
    try:  # One call for all of them leaves the interpreter to another thread meanwhile.
        sound = [piece for piece in pieces if not isinstance(piece, str)]
        trees = iter(parse(_joined([b"<all>", *sound, b"</all>"]), parser))
    except ValueError:
        trees = iter(())
    with _INTERPRETER:
        for number, piece in enumerate(pieces, 1):
            try:
                tree = None if isinstance(piece, str) else next(trees, None)
                records.append(read(parse(piece, parser) if tree is None else tree))
            except ValueError as error:
                faults.append((number, str(error)))
        return gather(records), len(pieces), faults


def _chunks(member: members.Member, markup: Markup) -> Iterator[memoryview | None]:
    """Blocks that end where a record begins, and None in place of a record that is too large."""
    blocks: Iterator[bytes] = iter(partial(member.stream.read, _BLOCK), b"")
    if member.head.startswith(_UTF16):
        blocks = (text.encode() for text in codecs.iterdecode(blocks, "utf-16", "replace"))
    names = markup.records.encode().split()
    held: list[bytes | memoryview] = []
    skipping = False
    for block in blocks:
        # A tag that straddles two blocks is missed, which only makes the chunk longer.
        start = _last_start(block, names)
        if start >= 0:
            if not skipping:
                yield _joined([*held, memoryview(block)[:start]])
            held, skipping = [memoryview(block)[start:]], False
        elif not skipping:
            held.append(block)
            if skipping := sum(map(len, held)) > members.LARGEST_DOCUMENT:
                held = []
                yield None
    yield _joined(held)


def _last_start(block: bytes, names: list[bytes]) -> int:
    """Of the first of `names` that opens a record in `block`, or -1."""
    for name in names:
        end = len(block)
        while (end := block.rfind(name, 0, end)) >= 0:
            follower = block[end + len(name) : end + len(name) + 1]
            opening = _OPENING.search(block, max(end - 32, 0), end)
            if opening and (follower.isspace() or follower == b">"):
                return opening.start()
    return -1


def _joined(parts: Sequence[bytes | memoryview]) -> memoryview:
    """Unlike `bytes.join`, NumPy lets other threads run while it copies."""
    return np.concatenate([np.frombuffer(part, np.uint8) for part in (b"", *parts)]).data
