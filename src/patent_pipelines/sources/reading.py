"""What every reader yields."""

from collections import Counter
from dataclasses import dataclass, field

import pyarrow as pa


@dataclass
class Reading:
    """One batch of a file: its `documents` in the corpus schema, and what did not become one.

    `skipped` counts by kind what is rightly not a patent text, `invalid` counts codes that are no
    symbols, and `rejects` lists (position, reason) for documents that could not be read.
    `unused` names the columns that the corpus has no place for.
    """

    documents: pa.Table
    skipped: Counter[str] = field(default_factory=Counter)
    invalid: Counter[str] = field(default_factory=Counter)
    rejects: list[tuple[str, str]] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
