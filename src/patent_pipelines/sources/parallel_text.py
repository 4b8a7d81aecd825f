"""English-French sentences without a header: EuroPat's TSV, and two files aligned by line.

EuroPat's `.txt` release has two columns, French and English. Its raw alignments put the two
publication numbers before them and scores after them. Neither names its languages.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from patent_pipelines.corpus.identifiers import canonical_id, parse
from patent_pipelines.corpus.schema import clean_text
from patent_pipelines.errors import InputError
from patent_pipelines.parallel import batched
from patent_pipelines.sources.lines import BLOCK, numbered_lines
from patent_pipelines.sources.members import Member
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.reading import PAIR_SCHEMA, PAIRS, Format, Reading

LINES = "lines"
"""The kind of side table that holds one of two aligned files."""
LINE_SCHEMA = pa.schema(dict.fromkeys(["stem", "lang", "text"], pa.large_string()))

_ALIGNED = re.compile(r"(.+)\.(en|fr)", re.IGNORECASE)
_TEXT_TYPE = re.compile(r"(?<![a-z])(title|abstract|claim|description)s?(?![a-z])")
_COLUMN_NAME = re.compile(r"\W*[^\W\d]+([ -]\W?[^\W\d]+){0,2}[\"')]*")
_QUOTED = re.compile(r'"[^"]*+(?:""[^"]*+)++"')
_NOT_UTF8 = "not UTF-8 text"


def text_type(name: str) -> str | None:
    """What a name such as `FR-EN-2001-Claim` says of the whole file."""
    named = set(_TEXT_TYPE.findall(PurePosixPath(name).name.lower()))
    return named.pop().replace("claim", "claims") if len(named) == 1 else None


def _pairs(name: str, **columns: pa.Array) -> pa.Table:
    """The rows that have both texts."""
    count = len(columns["en"])
    columns["text_type"] = pa.repeat(pa.scalar(text_type(name), pa.string()), count)
    cleaned = {key: clean_text(columns.get(key, pa.nulls(count))) for key in PAIR_SCHEMA.names}
    pairs = pa.table(cleaned, PAIR_SCHEMA)
    pairs = pairs.filter(pairs["en"].is_valid())
    return pairs.filter(pairs["fr"].is_valid())


def _batches(member: Member) -> Iterator[list[tuple[int, bytes]]]:
    return batched(numbered_lines(member.stream), lambda line: len(line[1]) + 100, BLOCK)


def _layout(member: Member) -> tuple[int, dict[str, int]] | None:
    """The width, and each language's column, if the head is of English beside its translation."""
    lines = member.head.decode("utf-8-sig", "replace").split("\n")
    rows = [line.rstrip("\r").split("\t") for line in islice(filter(str.strip, lines), 200)]
    if not rows or b"\0" in member.head:
        return None
    [(width, count)] = Counter(map(len, rows)).most_common(1)
    if width < 2 or count < 0.6 * len(rows):
        return None
    rows = [row for row in rows if len(row) == width and all(row[:4])]
    if not rows or (width == 2 and all(map(_COLUMN_NAME.fullmatch, rows[0]))):
        return None
    if width > 2 and (width < 4 or not all(map(parse, rows[0][:2]))):
        return None
    texts = {at: " ".join(row[at] for row in rows) for at in ((0, 1) if width == 2 else (2, 3))}
    letters = [sum(map(str.isalpha, text)) for text in texts.values()]
    if 3 * min(letters) < max(map(len, texts.values())):
        return None  # A translation is about as long as its source, and mostly letters.
    import py3langid

    columns = {py3langid.classify(text.lower())[0]: at for at, text in texts.items()}
    return (width, columns) if len(columns) == 2 and "en" in columns else None


def _read_columns(member: Member, _: ReadingOptions) -> Iterator[Reading]:
    width, columns = _layout(member) or (0, {})
    if "fr" not in columns:
        languages = " and ".join(map(repr, columns))
        raise InputError(f"Its columns are in {languages}. Only English-French pairs are of use.")
    for batch in _batches(member):
        reading, rows = Reading(), []
        for number, line in batch:
            try:
                cells = line.decode().split("\t")
            except UnicodeDecodeError:
                reading.rejects.append((f"line {number}", _NOT_UTF8))
                continue
            if len(cells) == width:
                rows.append(cells)
            elif line.strip():
                reading.rejects.append((f"line {number}", f"{len(cells)} cells, not {width}"))
        found = {lang: [_unquoted(row[at]) for row in rows] for lang, at in columns.items()}
        if width > 2:
            # The French text's number, since French patents are what a translator is tested on.
            found["patent_id"] = [canonical_id(row[columns["fr"] - 2]) for row in rows]
        arrays = {name: pa.array(cells, pa.large_string()) for name, cells in found.items()}
        reading.side[PAIRS] = pairs = _pairs(member.name, **arrays)
        reading.skipped += Counter({"sentence without a translation": len(rows) - len(pairs)})
        yield reading


def _unquoted(cell: str) -> str:
    """The release quotes only the cells that hold a quotation mark, and raw alignments none."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def _read_lines(member: Member, _: ReadingOptions) -> Iterator[Reading]:
    stem, _dot, lang = PurePosixPath(member.name).name.rpartition(".")
    for batch in _batches(member):
        reading = Reading()
        texts: list[str | None] = []
        for number, line in batch:
            try:
                texts.append(line.decode())
            except UnicodeDecodeError:
                texts.append(None)  # It keeps its place, so that the next lines stay aligned.
                reading.rejects.append((f"line {number}", _NOT_UTF8))
        columns = [[stem] * len(texts), [lang.lower()] * len(texts), texts]
        reading.side[LINES] = pa.table(columns, schema=LINE_SCHEMA)
        yield reading


def aligned(paths: list[Path]) -> Iterator[pa.Table]:
    """Pairs from the parquet files of `LINES`. Files of one name are paired in the order given."""
    counts: Counter[tuple[str, str]] = Counter()
    for path in paths:
        for names in pq.ParquetFile(path).iter_batches(columns=["stem", "lang"]):
            found = pa.table(names).group_by(["stem", "lang"]).aggregate([([], "count_all")])
            counts += {(row["stem"], row["lang"]): row["count_all"] for row in found.to_pylist()}
    stems = sorted({stem for stem, _ in counts})
    for stem in stems:
        english, french = counts[stem, "en"], counts[stem, "fr"]
        if not (english and french):
            has, lacks = ("en", "fr") if english else ("fr", "en")
            raise InputError(f"{stem}.{has} has no partner. Add {stem}.{lacks}, or remove it.")
        if english != french:
            raise InputError(
                f"{stem}.en has {english:,} lines and {stem}.fr has {french:,}, so they are not "
                "aligned. Download both again."
            )
    for stem in stems:
        french_batches, held = _texts(paths, stem, "fr"), pa.array([], pa.large_string())
        for texts in _texts(paths, stem, "en"):
            while len(held) < len(texts):
                held = pa.concat_arrays([held, next(french_batches)])
            yield _pairs(stem, en=texts, fr=held[: len(texts)])
            held = held[len(texts) :]


def _texts(paths: list[Path], stem: str, lang: str) -> Iterator[pa.Array]:
    wanted = (pc.field("stem") == stem) & (pc.field("lang") == lang)
    for path in paths:
        for batch in pq.ParquetFile(path).iter_batches(1 << 14):
            if len(own := batch.filter(wanted)):
                yield own["text"]


FORMATS = (
    Format("line-aligned text", lambda member: bool(_ALIGNED.fullmatch(member.name)), _read_lines),
    Format("EuroPat TSV", lambda member: _layout(member) is not None, _read_columns),
)
