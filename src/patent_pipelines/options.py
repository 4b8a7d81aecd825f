"""The base of every block of typed parameters."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from functools import partial
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from patent_pipelines.errors import ParameterError


class Options(BaseModel):
    """Immutable settings that refuse unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


Block = TypeVar("Block", bound=Options)


def _impossible(fault: Mapping[str, Any]) -> str:
    name = ".".join(map(str, fault["loc"]))
    return f"The option {name} cannot be {fault['input']!r}. {fault['msg']}."


def validated(
    block: type[Block], values: Mapping[str, Any], explain: Callable[[Any], str] = _impossible
) -> Block:
    """`explain` words the first of pydantic's faults."""
    try:
        return block.model_validate(values)
    except ValidationError as error:
        raise ParameterError(explain(error.errors()[0])) from error


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return list(dict.fromkeys(filter(None, map(str.strip, value.split("+")))))
    return value


Item = TypeVar("Item")
Joined = Annotated[tuple[Item, ...], BeforeValidator(_listed)]
"""A list that may be written with plus signs, since commas separate `--params`."""


def _day(value: Any, last: bool) -> Any:
    """A year or a month stands for its first or last day. A number is never a timestamp."""
    if not (parts := re.fullmatch(r"(\d{4})(?:-?(\d\d)(\d\d)?)?", str(value))):
        return str(value) if isinstance(value, int | float) else value
    year, month = int(parts[1]), int(parts[2] or (12 if last else 1))
    return date(year, month, int(parts[3] or (monthrange(year, month)[1] if last else 1)))


FirstDay = Annotated[date, BeforeValidator(partial(_day, last=False))]
LastDay = Annotated[date, BeforeValidator(partial(_day, last=True))]


def dotted(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The leaves of nested mappings and blocks, with dotted names."""
    for name, value in values.items():
        if isinstance(value, Mapping | BaseModel):
            yield from dotted(dict(value), f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
