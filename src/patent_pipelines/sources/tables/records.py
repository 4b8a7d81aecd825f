"""JSON Lines, and JSON that holds a table."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from patent_pipelines.errors import InputError
from patent_pipelines.parallel import batched
from patent_pipelines.sources.members import LARGEST_DOCUMENT
from patent_pipelines.sources.tables.sheet import (
    BATCH_BYTES,
    BATCH_ROWS,
    Batch,
    Score,
    Sheet,
    table_of,
)
from patent_pipelines.sources.tables.text import TOO_LARGE, lines, open_text

Record = dict[str, Any]
Numbered = tuple[int, Record | str]
"""A record, or the reason why there is none, with its line or its place in an array."""
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def is_json(start: str) -> bool:
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*[{\]])', start))


def json_sheet(path: Path, encoding: str, score: Score) -> Sheet:
    """The header is every key of every record, which takes a pass of its own."""

    def numbered() -> Iterator[Numbered]:
        with open_text(path, encoding) as stream:
            yield from records(stream, score)

    keys = (key for _, record in numbered() if isinstance(record, dict) for key in record)
    header = list(dict.fromkeys(keys))
    return Sheet(
        header, lambda: map(partial(_batch, header), batched(numbered(), _size, BATCH_BYTES))
    )


def records(stream: IO[str], score: Score) -> Iterator[Numbered]:
    filled = ((n, line) for n, line in enumerate(lines(stream), 1) if not line.isspace() and line)
    top = list(islice(filled, 2))
    if len(top) == 2 and all(line.lstrip().startswith("{") for _, line in top):
        for number, line in chain(top, filled):
            try:
                yield number, _record(_loads(line))
            except InputError as error:
                yield number, str(error)
        return
    start = "".join(line for _, line in top)
    if len(text := start + stream.read(LARGEST_DOCUMENT)) > LARGEST_DOCUMENT:
        raise InputError(f"It is one JSON value of {TOO_LARGE}. Save it as JSON Lines.")
    yield from enumerate(map(_record, _rows(_loads(text), score)), 1)


def _loads(text: str) -> Any:
    try:
        value = json.loads(text, strict=False)
        if _SURROGATE.search(text):  # Half a pair is valid JSON, but no text.
            return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        return value
    except (ValueError, RecursionError) as error:
        raise InputError(f"It is not valid JSON: {error}.") from error


def _record(value: Any) -> Record | str:
    return value if isinstance(value, dict) else "It is not a JSON object."


def _rows(value: Any, score: Score) -> list[Any]:
    """The records of an array, of an API's envelope, or of any of pandas' layouts."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    inner = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"]]
    known = score(list(value))
    if inner and all(isinstance(item, dict) for item in inner):
        if known:
            rows = dict.fromkeys(chain.from_iterable(inner))
            return [{name: column.get(row) for name, column in value.items()} for row in rows]
        if all(score(list(item)) for item in inner):
            return [{"key": key} | record for key, record in value.items()]
    if known and all(isinstance(item, list) and len(item) == len(inner[0]) for item in inner):
        return [dict(zip(value, row, strict=True)) for row in zip(*inner, strict=True)]
    if known < 3:
        for item in inner:
            held = _rows(item, score)
            if held and isinstance(held[0], dict) and score(list(held[0])) > known:
                return held
    return [value]


def _size(numbered: Numbered) -> int:
    record = numbered[1]
    values = record.values() if isinstance(record, dict) else ()
    return sum(len(v) for v in values if isinstance(v, str)) + BATCH_BYTES // BATCH_ROWS


def _batch(header: list[str], chunk: list[Numbered]) -> Batch:
    sound = {number: record for number, record in chunk if isinstance(record, dict)}
    broken = [(number, reason) for number, reason in chunk if isinstance(reason, str)]
    rows = [[record.get(name) for name in header] for record in sound.values()]
    return Batch(table_of(header, rows), list(sound), broken, typed=rows)
