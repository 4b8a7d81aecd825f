"""The base of every block of typed parameters."""

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """Immutable settings that refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
