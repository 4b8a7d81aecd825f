"""Read a file as ingestion does, and gather what comes out."""

import csv
import io
from collections import Counter
from dataclasses import dataclass, field

import openpyxl

from patent_pipelines.sources.members import members
from patent_pipelines.sources.options import ReadingOptions
from patent_pipelines.sources.reading import Reading
from patent_pipelines.sources.tables import FORMAT


@dataclass
class Read:
    documents: list[dict] = field(default_factory=list)
    side: dict[str, list[dict]] = field(default_factory=dict)
    rejects: list[tuple[str, str]] = field(default_factory=list)
    skipped: Counter = field(default_factory=Counter)
    invalid: Counter = field(default_factory=Counter)
    unused: set[str] = field(default_factory=set)

    def __getitem__(self, column):
        return [document.get(column) for document in self.documents]


def _filled(table):
    return [{k: v for k, v in row.items() if v is not None} for row in table.to_pylist()]


def read_file(path, scratch, **options):
    read = Read()
    for member in members(path, scratch):
        assert FORMAT.recognises(member)
        for reading in FORMAT.read(member, ReadingOptions(**options)):
            read.documents += _filled(reading.documents)
            read.documents += _filled(Reading().with_rows(reading.rows).documents)
            for kind, table in reading.side.items():
                read.side.setdefault(kind, []).extend(_filled(table))
            read.rejects += reading.rejects
            read.skipped += reading.skipped
            read.invalid += reading.invalid
            read.unused.update(reading.unused)
    return read


def read_content(folder, content, **options):
    """The file's name says nothing of its format."""
    path = folder / "table.dat"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_file(path, folder, **options)


def as_csv(rows, **dialect):
    text = io.StringIO(newline="")
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(content := io.BytesIO())
    return content.getvalue()
