"""The base of every block of typed parameters."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict


class Options(BaseModel):
    """Immutable settings that refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return list(dict.fromkeys(filter(None, map(str.strip, value.split("+")))))
    return value


Item = TypeVar("Item")
Joined = Annotated[tuple[Item, ...], BeforeValidator(_listed)]
"""A list that may be written with plus signs, since commas separate `--params`."""


def dotted(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The leaves of nested mappings and blocks, with dotted names."""
    for name, value in values.items():
        if isinstance(value, Mapping | BaseModel):
            yield from dotted(dict(value), f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
