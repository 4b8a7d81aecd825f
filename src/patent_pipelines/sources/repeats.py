"""Keep one copy of each document, and refuse to choose between different documents of one id."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.corpus.identifiers import parse
from patent_pipelines.corpus.schema import TEXT_FIELDS
from patent_pipelines.errors import InputError


class Repeats:
    """`seen` maps (`id`, `lang`, `origin`) to the file and the content of its first copy."""

    def __init__(self) -> None:
        self.seen: dict[tuple[str, str | None, str], tuple[Path, int]] = {}

    def drop(self, documents: pa.Table, path: Path, is_table: bool) -> pa.Table:
        """Offices issue a publication again with corrections, so its copies may differ."""
        keys = zip(*(documents[name].to_pylist() for name in ("id", "lang", "origin")), strict=True)
        fresh = []
        for row, (key, content) in enumerate(zip(keys, _contents(documents), strict=True)):
            if key not in self.seen:
                self.seen[key] = path, content
                fresh.append(row)
                continue
            first, known = self.seen[key]
            if content != known and first == path and is_table:
                raise InputError(
                    f"{path} has different rows with the id {key[0]!r}. Give each document one "
                    "row, with all its codes and citations as lists."
                )
            if content != known and not parse(key[0]):
                raise InputError(
                    f"{first} and {path} have different documents with the id {key[0]!r}. "
                    "Make the ids unique across files."
                )
        whole = len(fresh) == len(documents)
        return documents if whole else documents.take(pa.array(fresh, pa.int64()))


def _contents(documents: pa.Table) -> list[int]:
    texts = (pc.utf8_slice_codeunits(documents[name], 0, 80) for name in TEXT_FIELDS)
    lists = (pc.binary_join(documents[name], " ") for name in ("cpc", "ipc", "cites"))
    return list(map(hash, zip(*(column.to_pylist() for column in (*texts, *lists)), strict=True)))
