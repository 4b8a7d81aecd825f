"""What a user may ask of a classifier."""

from pydantic import Field

from patent_pipelines.options import Joined, Options
from patent_pipelines.scheme.symbols import Level

FEWEST_RANKS = 5


class Query(Options):
    """`level` is the deepest to answer at. `keep` and `exclude` are symbols or their beginnings."""

    level: Level | None = None
    top_k: int = Field(default=FEWEST_RANKS, ge=1, le=40)
    keep: Joined[str] = Field(default=(), max_length=200)
    exclude: Joined[str] = Field(default=(), max_length=200)
    evidence: bool = False
