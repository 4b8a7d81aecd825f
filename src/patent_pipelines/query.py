"""What a user may ask of a classifier."""

from pydantic import Field

from patent_pipelines.options import Joined, Options
from patent_pipelines.scheme.symbols import Level

FEWEST_RANKS, MOST_RANKS = 5, 40
PRECISION = 0.9
"""That automatic answers reach, unless another is asked for."""


class Query(Options):
    """`level` is the deepest to answer at. `keep` and `exclude` are symbols or their beginnings."""

    level: Level | None = None
    top_k: int = Field(default=FEWEST_RANKS, ge=1, le=MOST_RANKS)
    keep: Joined[str] = Field(default=(), max_length=200)
    exclude: Joined[str] = Field(default=(), max_length=200)
    evidence: bool = False
