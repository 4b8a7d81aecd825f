"""Cut records out of XML bytes, and flatten their prose before lxml sees it.

Building a tree for the markup inside descriptions is most of the cost of parsing a patent, and only
the text is wanted. One compiled pass therefore leaves each prose element a single text node, with a
line for each block. It also drops unwanted elements and namespaces, and checks the nesting.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from patent_pipelines.compiled.kernel import inlined, kernel

DEEPEST_NESTING = 256
_RECORD, _PROSE, _BLOCK, _DROPPED = 1, 2, 4, 8
_BLOCKS = """
p heading claim claim-text li entry row br dt dd paragraph list-item H PARA CLMSTEP ENTRY ROW
country doc-number kind date
"""
_SLOTS = 1024
_LT, _GT, _SLASH, _COLON, _BANG, _ASK, _DASH, _OPEN, _SHUT, _QUOTE, _TICK = b"<>/:!?-[]\"'"
_SPACE, _LINE = b" \n"
_SHUT_ESCAPED = np.frombuffer(b"&#93;", np.uint8)
_XMLNS = tuple(b"=xns")  # The telling letters of `xmlns=`.
_IN_NAME = np.array([byte > _SPACE and byte not in b"<>/" for byte in range(256)])


@dataclass(frozen=True)
class Markup:
    """Element names, without prefixes, separated by spaces.

    In a `wrapped` file the `records` lie within other elements, which are passed over. Otherwise
    every outermost element is a record.
    """

    records: str
    prose: str
    dropped: str = ""
    wrapped: bool = False

    def cut(self, data: bytes | memoryview) -> Iterator[memoryview | str]:
        """Each record's flattened bytes, or else what is wrong with it."""
        # At worst, a bracket and a tag of four bytes become six.
        flat = np.empty(len(data) * 3 // 2 + 8, np.uint8)
        source = np.frombuffer(memoryview(data).toreadonly(), np.uint8)
        spans = cut_records(source, *self._roles, self.wrapped, flat)
        for start, end in spans:
            if start >= 0:
                yield flat.data[start:end]
            elif start == -2:
                yield f"its elements nest more than {DEEPEST_NESTING} deep"
            else:
                near = " ".join(bytes(data[end : end + 40]).decode(errors="replace").split())
                yield f"its markup breaks at {near!r}" if near else "it is cut short"

    @cached_property
    def _roles(self) -> tuple[np.ndarray, np.ndarray]:
        """An open-addressed table of the names' hashes, and each one's roles."""
        hashes, roles = np.zeros(_SLOTS, np.int64), np.zeros(_SLOTS, np.int64)
        named = {_RECORD: self.records, _PROSE: self.prose, _BLOCK: _BLOCKS, _DROPPED: self.dropped}
        for role, names in named.items():
            for name in names.split():
                mark = _name(np.frombuffer(name.encode(), np.uint8), 0)[2]
                slot = _slot(hashes, mark)
                hashes[slot], roles[slot] = mark, roles[slot] | role
        return hashes, roles


@inlined
def _name(data: np.ndarray, at: int) -> tuple[int, int, int]:
    """The start, end and hash of the name at `at`, less its prefix."""
    start, mark = at, 0
    while at < len(data) and _IN_NAME[data[np.uint64(at)]]:
        byte = data[np.uint64(at)]
        at += 1
        start, mark = (at, 0) if byte == _COLON else (start, (mark ^ byte) * 0x100000001B3)
    return start, at, mark


@inlined
def _slot(hashes: np.ndarray, mark: int) -> int:
    slot = (mark >> 40) & (_SLOTS - 1)
    while hashes[slot] != 0 and hashes[slot] != mark:
        slot = (slot + 1) & (_SLOTS - 1)
    return slot


@inlined
def _is_aside(data: np.ndarray, at: int) -> bool:
    """Whether a comment, a CDATA section or an instruction begins at `at`."""
    first, second = data[at + 1], data[at + 2]
    return first == _ASK or (first == _BANG and second in (_DASH, _OPEN))


@inlined
def _past_aside(data: np.ndarray, at: int) -> int:
    doubled = data[at + 1] == _BANG
    last = _ASK if not doubled else _DASH if data[at + 2] == _DASH else _SHUT
    for end in range(at + 3, len(data)):
        if data[end] == _GT and data[end - 1] == last and (not doubled or data[end - 2] == last):
            return end + 1
    return len(data)


@inlined
def _tag_end(data: np.ndarray, at: int) -> int:
    """Where the tag whose name ends at `at` closes, or -1 if it never does."""
    quote = 0
    while at < len(data) and data[np.uint64(at)] != _LT:
        byte = data[np.uint64(at)]
        if byte == _GT and not quote:
            return at
        if (byte == _QUOTE) | (byte == _TICK):
            quote = 0 if quote == byte else quote or byte
        at += 1
    return -1


@inlined
def _copy(source: np.ndarray, start: int, end: int, flat: np.ndarray, used: int) -> int:
    for at in range(end - start):
        flat[np.uint64(used + at)] = source[np.uint64(start + at)]
    return used + end - start


@inlined
def _drop_namespaces(flat: np.ndarray, start: int, end: int) -> None:
    """Attributes that declare or use one become plain: `xml:lang` is `xml-lang`."""
    quote = 0
    for at in range(start, end):
        if flat[at] in (_QUOTE, _TICK):
            quote = 0 if quote == flat[at] else quote or flat[at]
        elif not quote and flat[at] == _COLON:
            flat[at] = _DASH
        elif not quote and (flat[at], flat[at - 5], flat[at - 2], flat[at - 1]) == _XMLNS:
            flat[at - 1] = _DASH


@inlined
def _flatten(
    data: np.ndarray,
    at: int,
    hashes: np.ndarray,
    roles: np.ndarray,
    within: np.ndarray,
    flat: np.ndarray,
    used: int,
) -> tuple[int, int]:
    """Write the record at `at`. Gives its end in both arrays, or a fault's place and -1 or -2."""
    depth = prose = dropped = began = 0  # The middle two are depths, or zero outside.
    after_word = False
    while True:
        start = at
        if prose and not dropped:
            while at < len(data) and data[np.uint64(at)] != _LT:
                byte = data[np.uint64(at)]
                flat[np.uint64(used)] = max(byte, _SPACE)
                used += (byte > _SPACE) | after_word
                after_word = byte > _SPACE
                at += 1
            if flat[used - 1] == _SHUT:  # Joined text must not come to spell "]]>".
                used = _copy(_SHUT_ESCAPED, 0, len(_SHUT_ESCAPED), flat, used - 1)
        else:
            while at < len(data) and data[np.uint64(at)] != _LT:
                at += 1
            if not dropped and (at > start + 1 or data[at - 1] != _LINE):
                used = _copy(data, start, at, flat, used)
        if at >= len(data) - 2:
            return len(data), -1
        if _is_aside(data, at):
            start, at = at, _past_aside(data, at)
            if data[start + 2] == _OPEN and not dropped:
                used, after_word = _copy(data, start, at, flat, used), True
            continue

        closing = data[at + 1] == _SLASH
        start, named, mark = _name(data, at + 1 + closing)
        role, end = roles[_slot(hashes, mark)], _tag_end(data, named)
        if end < 0 or named == start:
            return at, -1
        if closing:
            if not depth or within[depth - 1] != mark:
                return at, -1
        elif depth and role & _RECORD:
            return at, -1
        elif depth == DEEPEST_NESTING:
            return at, -2
        else:
            within[depth] = mark
            depth += 1
            dropped = dropped or depth * (role & _DROPPED != 0)

        if prose and not dropped and (role & _BLOCK or depth == prose):
            used -= used > began and flat[used - 1] <= _SPACE
            flat[used], after_word = _LINE, False
            used += used > began and depth != prose
        if depth == 1 or not (dropped or 0 < prose < depth):
            flat[used], flat[used + 1] = _LT, _SLASH
            used = _copy(data, start, end + 1, flat, used + 1 + closing)
            _drop_namespaces(flat, used - (end + 1 - named), used - 1)
        if closing or data[end - 1] == _SLASH:
            prose, dropped = prose * (prose != depth), dropped * (dropped != depth)
            depth -= 1
            if not depth:
                return end + 1, used
        elif role & _PROSE and not (prose or dropped):
            prose, began, after_word = depth, used, False
        at = end + 1


@kernel
def cut_records(
    data: np.ndarray, hashes: np.ndarray, roles: np.ndarray, wrapped: bool, flat: np.ndarray
) -> list[tuple[int, int]]:
    """A sound record's start and end in `flat`. For another, -1 or -2 and the fault's place."""
    spans, at, used, lost = [(0, 0)][:0], 0, 0, False
    within = np.empty(DEEPEST_NESTING, np.int64)
    while at < len(data) - 2:
        if data[at] != _LT:
            at += 1
        elif _is_aside(data, at) and not lost:
            at = _past_aside(data, at)
        else:
            closing = data[at + 1] == _SLASH
            known = roles[_slot(hashes, _name(data, at + 1 + closing)[2])] & _RECORD != 0
            other = not (wrapped or lost or data[at + 1] == _BANG)
            if other or (known and not (closing and lost)):
                end, written = _flatten(data, at, hashes, roles, within, flat, used)
                lost = written < 0
                spans.append((written, end) if lost else (used, written))
                # What follows a fault is searched for the next record from this one's start.
                at, used = (at + 1, used) if lost else (end, written)
            else:
                at += 1
    return spans
