"""The one loader: any table file as sheets of the user's own rows and columns."""

from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from patent_pipelines.corpus.schema import column_name
from patent_pipelines.sources.members import Member
from patent_pipelines.sources.tables.delimited import delimited_sheet
from patent_pipelines.sources.tables.records import is_json, json_sheet
from patent_pipelines.sources.tables.sheet import Batch, Score, Sheet
from patent_pipelines.sources.tables.text import encoding_of, file_encoding, open_text
from patent_pipelines.sources.tables.workbook import workbook_sheets

_PARQUET, _WORKBOOKS = b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET_ROWS = 512
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def is_table(member: Member) -> bool:
    """Parquet, a workbook, or any text but markup."""
    if member.head.startswith((_PARQUET, *_WORKBOOKS)):
        return True
    encoding = encoding_of(member.head)
    start = member.head.decode(encoding, "replace").lstrip("\ufeff \t\r\n") if encoding else ""
    return start[:1] not in ("", "<")


def sheets(member: Member, score: Score) -> list[Sheet]:
    """They can be read until the next member is drawn. `score` tells a header from other rows."""
    path = member.local()
    if member.head.startswith(_PARQUET):
        return [_parquet_sheet(path, partition_of(Path(member.name) if member.packed else path))]
    if member.head.startswith(_WORKBOOKS):
        return workbook_sheets(path, score)
    encoding = file_encoding(path)
    with open_text(path, encoding) as stream:
        start = stream.read(1024).lstrip("\ufeff")
    return [(json_sheet if is_json(start) else delimited_sheet)(path, encoding, score)]


def partition_of(path: Path) -> dict[str, str | None]:
    """The columns that a partitioned table keeps in folder names, as in `split=test/`."""
    folders = takewhile(lambda folder: "=" in folder.name, path.parents)
    pairs = (unquote(folder.name).split("=", 1) for folder in folders)
    return {column_name(name): None if value == _NO_VALUE else value for name, value in pairs}


def _parquet_sheet(path: Path, partition: dict[str, str | None]) -> Sheet:
    names = pq.read_schema(path).names
    added = {name: v for name, v in partition.items() if name not in map(column_name, names)}
    return Sheet([*names, *added], partial(_parquet_batches, path, added))


def _parquet_batches(path: Path, added: dict[str, str | None]) -> Iterator[Batch]:
    first = 1
    with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        for batch in file.iter_batches(_PARQUET_ROWS):
            for name, value in added.items():
                batch = batch.append_column(name, pa.repeat(value, len(batch)))
            yield Batch(pa.table(batch), range(first, first + len(batch)))
            first += len(batch)
