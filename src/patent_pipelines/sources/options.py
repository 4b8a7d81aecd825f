"""The parameters of ingestion."""

from typing import Literal

from pydantic import Field

from patent_pipelines.options import FirstDay, LastDay, Options


class ReadingOptions(Options):
    """What changes how one file is read. `columns` maps a corpus column to a table's own name."""

    columns: dict[str, str] = Field(default_factory=dict)
    date_order: Literal["dmy", "mdy"] | None = None


class IngestOptions(ReadingOptions):
    first_date: FirstDay | None = None
    last_date: LastDay | None = None
    reject_share: float = Field(default=0.1, ge=0, le=1)
