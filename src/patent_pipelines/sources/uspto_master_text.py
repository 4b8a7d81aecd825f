"""The CPC Master Classification File as text: a fixed-width line for each symbol of each patent.

    B21849611012650000E02F   3/844   20130101FI  0 0

That is the kind, the application, the publication, the symbol, its version, and F for the first.
"""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.corpus.schema import SCHEMA
from patent_pipelines.parallel import run_jobs
from patent_pipelines.scheme.symbols import canonical
from patent_pipelines.sources.lines import after_last_line, blocks
from patent_pipelines.sources.members import Member
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.reading import FACTS, Format, Reading

_NUMBER, _SYMBOL, _VERSION = 10, 15, 8
"""Where the publication number starts, and the widths of the two fields after it."""
_FROM_SYMBOL = r"[A-Z]\d\d[A-Z][\d ]{4}/[\d ]{14}[FL ][^/]*$"
# The number is 7 wide in old files of grants, 8 in newer ones and 11 for applications.
_LINES = {
    width: rf"^[A-Z][\d ]{{9}}[A-Z\d ]{{{width - 1}}}\d{_FROM_SYMBOL}" for width in (8, 11, 7)
}
_ANY_LINE = re.compile("|".join(_LINES.values()).encode())


def _recognises(member: Member) -> bool:
    return any(map(_ANY_LINE.match, member.head.splitlines()[:3]))


def _read(member: Member, _: ReadingOptions) -> Iterator[Reading]:
    def numbered() -> Iterator[tuple[int, bytes]]:
        line = 1
        for block in blocks(member.stream, _before_last_patent):
            yield line, block
            line += block.count(b"\n")

    for readings in run_jobs(lambda job: list(_readings(*job)), numbered(), ahead=1):
        yield from readings


def _before_last_patent(data: bytes) -> int:
    """The last patent waits for the next block, since its first symbol can be on any line."""
    end = after_last_line(data)
    last = data.rfind(b"\n", 0, max(end - 1, 0)) + 1
    start = data.find(data[last : last + _NUMBER + min(_LINES)], max(end - (1 << 18), 0), end)
    return data.rfind(b"\n", 0, max(start, 0)) + 1


def _readings(first_line: int, block: bytes) -> Iterator[Reading]:
    lines = pc.split_pattern(pa.array([block]), "\n").flatten()
    unread = pc.match_substring_regex(lines, r"[^\s\x1a]")
    for width, pattern in _LINES.items():
        if unread.true_count and (fits := pc.match_substring_regex(lines, pattern)).true_count:
            yield _facts(lines.filter(fits), _NUMBER + width)
            unread = pc.and_not(unread, fits)
    if unread.true_count:
        reason = "not a line of the Master Classification File"
        bad = pc.indices_nonzero(unread).to_pylist()
        yield Reading(rejects=[(f"line {first_line + row}", reason) for row in bad])


def _facts(lines: pa.Array, symbol_at: int) -> Reading:
    def column(start: int, width: int) -> pa.DictionaryArray:
        return pc.binary_slice(lines, start, start + width).cast(pa.string()).dictionary_encode()

    reading = Reading()
    patents, written = column(0, symbol_at), column(symbol_at, _SYMBOL)
    flag_at = symbol_at + _SYMBOL + _VERSION
    later = pc.not_equal(pc.binary_slice(lines, flag_at, flag_at + 1), b"F")
    symbols = _canonical(written.dictionary)
    patent, symbol = patents.indices.to_numpy().astype(np.int64), written.indices.to_numpy()
    valid = symbols.is_valid().to_numpy(zero_copy_only=False)[symbol]
    reading.invalid.update(map(str.strip, written.filter(~valid).to_pylist()))

    order = np.argsort(2 * patent + later.to_numpy(zero_copy_only=False), kind="stable")
    order = order[valid[order]]
    # A symbol recurs in each of the patent's combination sets.
    order = order[np.sort(np.unique((patent << 32 | symbol)[order], return_index=True)[1])]
    coded, starts = np.unique(patent[order], return_index=True)
    columns = _identities(patents.dictionary.take(coded)) | {
        "origin": pa.repeat("uspto", len(coded)),
        "cpc": pa.ListArray.from_arrays(np.r_[starts, len(order)], symbols.take(symbol[order])),
    }
    reading.side[FACTS] = pa.table(
        {field.name: columns.get(field.name, pa.nulls(len(coded))) for field in SCHEMA}
    ).cast(SCHEMA)
    return reading


def _canonical(written: pa.Array) -> pa.Array:
    """Nearly all differ from their canonical form only by padding, which spares a call for each."""
    symbols = pc.replace_substring(written, " ", "")
    odd = pc.invert(pc.match_substring_regex(written, r"^[A-HY]... *[1-9]\d*/\d{2,} *$"))
    read = [canonical(text, "cpc") for text in written.filter(odd).to_pylist()]
    return pc.replace_with_mask(symbols, odd, pa.array(read, pa.string()))


def _identities(keys: pa.Array) -> dict[str, pa.Array]:
    kind, filed, number = (
        pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(keys, *span))
        for span in [(0, 2), (2, _NUMBER), (_NUMBER, None)]
    )
    number = pc.utf8_ltrim(number, "0")
    if pc.match_substring_regex(number, r"^\D").true_count:
        number = pc.replace_substring_regex(number, r"^([A-Z]+)[ 0]+", r"\1")
    family = pc.binary_join_element_wise("US application", pc.utf8_lpad(filed, 8, "0"), " ")
    return {
        "id": pc.binary_join_element_wise("US", number, kind, ""),
        "family": pc.if_else(pc.equal(pc.utf8_ltrim(filed, "0"), ""), None, family),
    }


FORMAT = Format("CPC Master Classification File, text", _recognises, _read)
