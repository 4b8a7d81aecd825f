"""Run one format on some bytes."""

from collections import Counter
from pathlib import Path

from patent_pipelines.sources.members import members
from patent_pipelines.sources.options import ReadingOptions


class Gathered:
    """All that some readings hold."""

    def __init__(self, readings):
        self.readings = list(readings)
        self.documents = [row for each in self.readings for row in each.documents.to_pylist()]
        self.rejects = [reject for each in self.readings for reject in each.rejects]
        self.skipped = sum((each.skipped for each in self.readings), Counter())
        self.invalid = sum((each.invalid for each in self.readings), Counter())

    def tables(self, kind):
        return [each.side[kind] for each in self.readings if kind in each.side]

    def side(self, kind):
        return [row for table in self.tables(kind) for row in table.to_pylist()]


def _members(folder: Path, content: str | bytes, name: str):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return members(folder / name, folder)


def recognised(format, folder, content, name="download"):
    return all([format.recognises(member) for member in _members(folder, content, name)])  # noqa: C419


def read(format, folder, content, name="download"):
    assert recognised(format, folder, content, name)
    found = _members(folder, content, name)
    return Gathered(each for member in found for each in format.read(member, ReadingOptions()))


def text_of(element):
    return "" if element is None else "".join(element.itertext())


def letters(text):
    return "".join(text.split())
