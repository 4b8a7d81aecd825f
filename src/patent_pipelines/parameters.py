"""The whole tree of parameters, typed, and how its layers combine."""

from collections.abc import Mapping
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from patent_pipelines.corpus.schema import TextField
from patent_pipelines.corpus.split import SplitOptions, Target
from patent_pipelines.errors import ParameterError
from patent_pipelines.evaluation.cpc_study import StudyOptions
from patent_pipelines.locations import LOCATIONS
from patent_pipelines.options import Options
from patent_pipelines.ranking.decision import RankingOptions
from patent_pipelines.scheme.symbols import Level, System
from patent_pipelines.scorers.citations import CitationOptions
from patent_pipelines.scorers.hierarchy import HierarchyOptions
from patent_pipelines.scorers.tree import TreeScorerOptions
from patent_pipelines.text.analyser import NgramOptions

CLASSIFIERS: dict[str, tuple[System, Level]] = {
    "cpc_sparse": ("cpc", "subclass"),
    "ipc_subgroup": ("ipc", "subgroup"),
    "ipc_group": ("ipc", "group"),
}
"""Each classification pipeline's system and default level."""
STUDY = "cpc_study"
TRAINING = CLASSIFIERS | {STUDY: CLASSIFIERS["cpc_sparse"]}


def _field_list(value: Any) -> Any:
    """Commas separate `--params`, so fields are joined with plus signs."""
    return (
        list(dict.fromkeys(map(str.strip, value.split("+")))) if isinstance(value, str) else value
    )


def _first_day(value: Any) -> Any:
    """A bare number is a year or YYYYMMDD, never a timestamp."""
    text = str(value)
    if text.isdecimal():
        return f"{text[:4]}-{text[4:6] or '01'}-{text[6:] or '01'}"
    return value


class Settings(Options):
    """What one training pipeline runs with."""

    level: Level
    fields: Annotated[tuple[TextField, ...], BeforeValidator(_field_list)] = Field(
        default=("title", "abstract", "claims"), min_length=1
    )
    test_from: Annotated[date | None, BeforeValidator(_first_day)] = None
    seed: int = Field(default=0, ge=0, lt=1 << 32)
    split: SplitOptions = SplitOptions()
    ngrams: NgramOptions = NgramOptions()
    tree: TreeScorerOptions = TreeScorerOptions()
    hierarchy: HierarchyOptions = HierarchyOptions()
    citations: CitationOptions = CitationOptions()
    ranking: RankingOptions = RankingOptions()
    study: StudyOptions = StudyOptions()

    @model_validator(mode="after")
    def _has_text_scorer(self) -> Self:
        if not (self.tree.enabled or self.hierarchy.enabled):
            raise ValueError(
                "tree.enabled and hierarchy.enabled are both false, so nothing reads the text"
            )
        return self


def resolve(configured: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every training pipeline's settings, by its name, with `target` gathered for its nodes.

    From weakest to strongest: the defaults, the top level of `configured`, its block named after
    the pipeline, then the same two in `given`, which is `--params`.
    """
    resolved = {}
    for name, (system, level) in TRAINING.items():
        merged: dict[str, Any] = {"level": level}
        for source in (configured, given):
            block = source.get(name, {})
            if not isinstance(block, Mapping):
                raise ParameterError(
                    f"'{name}' is a block of parameters, as in {name}.level=group."
                )
            shared = {
                key: value for key, value in source.items() if key not in {*TRAINING, *LOCATIONS}
            }
            merged = _overlay(_overlay(merged, shared), block)
        try:
            settings = Settings.model_validate(merged)
        except ValidationError as error:
            raise ParameterError(_explain(error)) from error
        target = Target(system=system, level=settings.level, fields=settings.fields)
        resolved[name] = settings.model_dump(exclude={"level", "fields"}) | {
            "target": target.model_dump()
        }
    return resolved


def _overlay(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(lower)
    for key, value in upper.items():
        nested = isinstance(value, Mapping) and isinstance(lower.get(key), Mapping)
        merged[key] = _overlay(lower[key], value) if nested else value
    return merged


def parameter_names(block: type[BaseModel] = Settings) -> list[str]:
    """Dotted, as `--params` takes them."""
    names = []
    for name, field in block.model_fields.items():
        if isinstance(field.default, BaseModel):
            names += [f"{name}.{inner}" for inner in parameter_names(type(field.default))]
        else:
            names.append(name)
    return names


def _explain(error: ValidationError) -> str:
    fault = error.errors()[0]
    name, value = ".".join(part for part in fault["loc"] if isinstance(part, str)), fault["input"]
    if fault["type"] == "extra_forbidden":
        if name in LOCATIONS:
            return f"{name} is the same for every pipeline, so it belongs at the top level."
        while isinstance(value, Mapping) and value:
            key, value = next(iter(value.items()))
            name += f".{key}"
        known = [*LOCATIONS, *parameter_names()]
        close = [k for k in known if k.endswith(f".{name}")] or get_close_matches(
            name.lower(), known, 1
        )
        advice = f"Did you mean '{close[0]}'?" if close else "docs/parameters.md lists them all."
        return f"There is no parameter '{name}'. {advice}"
    if fault["type"] == "model_type":
        example = next(known for known in parameter_names() if known.startswith(f"{name}."))
        return f"'{name}' is a block of parameters, such as {example}."
    reason = fault["msg"].removeprefix("Value error, ")
    return f"The parameter {name} cannot be {value!r}. {reason}." if name else f"{reason}."
