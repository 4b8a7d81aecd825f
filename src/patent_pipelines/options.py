"""The base of every block of typed parameters."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict


class Options(BaseModel):
    """Immutable settings that refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def dotted(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The leaves of nested mappings and blocks, with dotted names."""
    for name, value in values.items():
        if isinstance(value, Mapping | BaseModel):
            yield from dotted(dict(value), f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
