"""What every reader takes and yields."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self

import pyarrow as pa

from patent_pipelines.corpus.schema import SCHEMA, conform
from patent_pipelines.sources.members import Member
from patent_pipelines.sources.options import ReadingOptions

FACTS, PAIRS, SCHEMES, LIFETIMES = "facts", "pairs", "schemes", "lifetimes"
"""The kinds of side table. Facts are rows of `SCHEMA` without text, such as a patent's codes."""
PAIR_SCHEMA = pa.schema(
    dict.fromkeys(["en", "fr", "text_type", "ipc_section", "patent_id", "split"], pa.large_string())
)
_no_documents = cache(SCHEMA.empty_table)


@dataclass
class Reading:
    """One batch of a file: its `documents` in the corpus schema, and what did not become one.

    `side` holds other tables by kind, each kind always in one schema. `skipped` counts by kind what
    is rightly not a patent text, `invalid` counts codes that are no symbols, and `rejects` lists
    (position, reason) for what could not be read. `unused` names the columns that have no place.
    `rows` are further documents, not yet conformed: a reader of tiny members leaves it to its
    caller to pass those of many members to `with_rows` at once.
    """

    documents: pa.Table = field(default_factory=_no_documents)
    side: dict[str, pa.Table] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    invalid: Counter[str] = field(default_factory=Counter)
    rejects: list[tuple[str, str]] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)

    @property
    def understood(self) -> int:
        """How many documents or rows were read, of any kind."""
        tables = (self.documents, self.rows, *self.side.values())
        return sum(map(len, tables)) + self.skipped.total()

    def with_rows(self, rows: Sequence[dict[str, Any]]) -> Self:
        """Take `rows`, whose values have the types of `SCHEMA`, as the documents."""
        self.documents = conform(pa.Table.from_pylist(rows, SCHEMA), self.invalid, ingesting=True)
        return self


@dataclass(frozen=True)
class Format:
    """`recognises` looks at a member's head. `read` raises `InputError` if all of it is lost."""

    name: str
    recognises: Callable[[Member], bool]
    read: Callable[[Member, ReadingOptions], Iterator[Reading]]
