"""Cut records out of XML bytes, and flatten their prose before lxml sees it.

Building a tree for the markup inside descriptions is most of the cost of parsing a patent, and only
the text is wanted. One compiled pass therefore leaves each prose element a single text node, with a
line for each block. It also drops unwanted elements and namespaces, and checks the nesting.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

DEEPEST_NESTING = 256
_RECORD, _PROSE, _BLOCK, _DROPPED = 1, 2, 4, 8
_BLOCKS = """
p heading claim claim-text li entry row br dt dd paragraph list-item H PARA CLMSTEP ENTRY ROW
"""
_SLOTS = 1024
_LT, _GT, _SLASH, _COLON, _BANG, _ASK, _DASH, _OPEN, _SHUT, _QUOTE, _TICK, _IS = b"<>/:!?-[]\"'="
_SPACE, _LINE = b" \n"
_SHUT_ESCAPED, _XMLNS = np.frombuffer(b"&#93;", np.uint8), np.frombuffer(b"xmlns", np.uint8)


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

    def cut(self, data: bytes) -> Iterator[bytes | str]:
        """Each record's flattened bytes, or else what is wrong with it."""
        # At worst, a bracket and a tag of four bytes become six.
        flat = np.empty(len(data) * 3 // 2 + 8, np.uint8)
        spans = _cut(np.frombuffer(data, np.uint8), *self._roles, self.wrapped, flat)
        for start, end in spans:
            if start >= 0:
                yield flat[start:end].tobytes()
            elif start == -2:
                yield f"its elements nest more than {DEEPEST_NESTING} deep"
            else:
                near = " ".join(data[end : end + 40].decode(errors="replace").split())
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


@njit(cache=True, nogil=True, inline="always")
def _name(data: np.ndarray, at: int) -> tuple[int, int, int]:
    """The start, end and hash of the name at `at`, less its prefix."""
    start, mark = at, 0
    while at < len(data) and data[at] > _SPACE:
        byte = data[at]
        if byte in (_GT, _SLASH, _LT):
            break
        at += 1
        start, mark = (at, 0) if byte == _COLON else (start, (mark ^ byte) * 0x100000001B3)
    return start, at, mark


@njit(cache=True, nogil=True, inline="always")
def _slot(hashes: np.ndarray, mark: int) -> int:
    slot = (mark >> 40) & (_SLOTS - 1)
    while hashes[slot] != 0 and hashes[slot] != mark:
        slot = (slot + 1) & (_SLOTS - 1)
    return slot


@njit(cache=True, nogil=True)
def _past_aside(data: np.ndarray, at: int) -> int:
    """The end of the comment, CDATA section or instruction at `at`, or else of the data."""
    doubled = data[at + 1] == _BANG
    last = _ASK if not doubled else _DASH if data[at + 2] == _DASH else _SHUT
    for end in range(at + 3, len(data)):
        if data[end] == _GT and data[end - 1] == last and (not doubled or data[end - 2] == last):
            return end + 1
    return len(data)


@njit(cache=True, nogil=True, inline="always")
def _is_aside(data: np.ndarray, at: int) -> bool:
    return data[at + 1] == _ASK or (data[at + 1] == _BANG and data[at + 2] in (_DASH, _OPEN))


@njit(cache=True, nogil=True)
def _cut(
    data: np.ndarray, hashes: np.ndarray, roles: np.ndarray, wrapped: bool, flat: np.ndarray
) -> list[tuple[int, int]]:
    """A sound record's start and end in `flat`. For another, -1 or -2 and the fault's place."""
    spans, at, used, lost = [(0, 0)][:0], 0, 0, False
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
                end, written = _flatten(data, at, hashes, roles, flat, used)
                lost = written < 0
                spans.append((written, end) if lost else (used, written))
                # What follows a fault is searched for the next record from this one's start.
                at, used = (at + 1, used) if lost else (end, written)
            else:
                at += 1
    return spans


@njit(cache=True, nogil=True)
def _flatten(
    data: np.ndarray, at: int, hashes: np.ndarray, roles: np.ndarray, flat: np.ndarray, used: int
) -> tuple[int, int]:
    """Write the record at `at`. Gives its end in both arrays, or a fault's place and -1 or -2."""
    size, within = len(data), np.empty(DEEPEST_NESTING, np.int64)
    depth = prose = dropped = began = 0  # The middle two are depths, or zero outside.
    after_word = False
    while True:
        if dropped:
            while at < size and data[np.uint64(at)] != _LT:
                at += 1
        elif prose:
            while at < size and data[np.uint64(at)] != _LT:
                byte = data[np.uint64(at)]
                flat[np.uint64(used)] = max(byte, _SPACE)
                used += (byte > _SPACE) | after_word
                after_word = byte > _SPACE
                at += 1
        else:
            while at < size and data[np.uint64(at)] != _LT:
                flat[np.uint64(used)] = data[np.uint64(at)]
                used, at = used + 1, at + 1
        if at >= size - 2:
            return size, -1
        if prose and flat[used - 1] == _SHUT:  # Joined text must not come to spell "]]>".
            flat[used - 1 : used + 4] = _SHUT_ESCAPED
            used += 4
        if _is_aside(data, at):
            end = _past_aside(data, at)
            if data[at + 2] == _OPEN and not dropped:
                flat[used : used + end - at] = data[at:end]
                used, after_word = used + end - at, True
            at = end
            continue

        closing = data[at + 1] == _SLASH
        start, end, mark = _name(data, at + 1 + closing)
        role, quote, named = roles[_slot(hashes, mark)], 0, end > start
        while end < size:
            byte = data[np.uint64(end)]
            if byte == _LT or (byte == _GT and not quote):
                break
            if byte in (_QUOTE, _TICK):
                quote = 0 if quote == byte else quote or byte
            end += 1
        if end == size or data[end] == _LT or not named:
            return at, -1
        empty = data[end - 1] == _SLASH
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

        edge = closing and depth in (prose, dropped)
        if prose and not dropped and (role & _BLOCK or (closing and depth == prose)):
            used -= used > began and flat[used - 1] <= _SPACE
            if used > began and not edge:
                flat[used] = _LINE
                used += 1
            after_word = False
        inner = prose and depth > prose
        if not inner and (not dropped or edge):
            used = _write_tag(data, start, end, closing, flat, used)
        if closing or empty:
            prose, dropped = prose * (prose != depth), dropped * (dropped != depth)
            depth -= 1
            if not depth:
                return end + 1, used
        elif role & _DROPPED and not dropped:
            dropped = depth
        elif role & _PROSE and not (prose or dropped):
            prose, began, after_word = depth, used, False
        at = end + 1


@njit(cache=True, nogil=True)
def _write_tag(
    data: np.ndarray, start: int, end: int, closing: bool, flat: np.ndarray, used: int
) -> int:
    """Attributes that declare or use a namespace become plain ones: `xml:lang` is `xml-lang`."""
    flat[used], flat[used + 1] = _LT, _SLASH
    used, quote = used + 1 + closing, 0
    for at in range(start, end + 1):
        byte = data[np.uint64(at)]
        if byte in (_QUOTE, _TICK):
            quote = 0 if quote == byte else quote or byte
        elif not quote and byte == _COLON:
            byte = _DASH
        elif not quote and byte == _IS and data[at - 5] == _XMLNS[0]:
            flat[used - 1] += (data[at - 5 : at] == _XMLNS).all()
        flat[np.uint64(used)] = byte
        used += 1
    return used
