"""The whole tree of parameters, typed, and how its layers combine."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from functools import partial
from typing import Any

from pydantic import BaseModel, Field

from patent_pipelines.corpus.schema import TextField
from patent_pipelines.corpus.split import SplitOptions, Target
from patent_pipelines.errors import ParameterError
from patent_pipelines.evaluation.cpc_study import StudyOptions
from patent_pipelines.features.excerpts import ExtractionOptions
from patent_pipelines.lightxml.options import LightXMLOptions
from patent_pipelines.locations import LOCATIONS
from patent_pipelines.options import FirstDay, Joined, Options, validated
from patent_pipelines.query import Query
from patent_pipelines.ranking.decision import RankingOptions
from patent_pipelines.scheme.symbols import Level, System
from patent_pipelines.scorers.citations import CitationOptions
from patent_pipelines.scorers.encoder import EncoderOptions
from patent_pipelines.scorers.hierarchy import HierarchyOptions
from patent_pipelines.scorers.latent import LatentOptions
from patent_pipelines.scorers.neighbours import NeighbourOptions
from patent_pipelines.scorers.panel import KINDS, NEURAL
from patent_pipelines.scorers.titles import TitleOptions
from patent_pipelines.scorers.tree import TreeScorerOptions
from patent_pipelines.sources.download.options import DownloadOptions
from patent_pipelines.sources.options import IngestOptions
from patent_pipelines.text.analyser import NgramOptions
from patent_pipelines.translation.options import TranslationOptions

CLASSIFIERS: dict[str, tuple[System, Level]] = {
    "cpc_sparse": ("cpc", "subclass"),
    "cpc_subgroup": ("cpc", "subgroup"),
    "ipc_subgroup": ("ipc", "subgroup"),
    "ipc_group": ("ipc", "group"),
}
"""Each classification pipeline's system and default level."""
SPARSE, STAGED = "cpc_sparse", "ipc_subgroup"
"""The pipeline without neural stages, and the one whose `STAGES` are pipelines too."""
STAGES = ("translate", "extract", "lightxml", "ensemble", "evaluation")
TRAINING = CLASSIFIERS | {"cpc_study": CLASSIFIERS[SPARSE], "ipc_study": CLASSIFIERS[STAGED]}
BLOCKS: dict[str, type[Options]] = {
    "ingest": IngestOptions,
    "download": DownloadOptions,
    "predict": Query,
}
"""The top-level blocks that belong to no training pipeline."""
SHARED = (*LOCATIONS, "scheduler", *BLOCKS)
"""What is the same for every pipeline."""


class Settings(Options):
    """What one training pipeline runs with."""

    level: Level
    fields: Joined[TextField] = Field(default=("title", "abstract", "claims"), min_length=1)
    test_from: FirstDay | None = None
    refit: bool = False
    seed: int = Field(default=0, ge=0, lt=1 << 32)
    beside_paper: bool = False
    split: SplitOptions = SplitOptions()
    translation: TranslationOptions = TranslationOptions()
    extraction: ExtractionOptions = ExtractionOptions()
    ngrams: NgramOptions = NgramOptions()
    tree: TreeScorerOptions = TreeScorerOptions()
    hierarchy: HierarchyOptions = HierarchyOptions()
    citations: CitationOptions = CitationOptions()
    neighbours: NeighbourOptions = NeighbourOptions()
    titles: TitleOptions = TitleOptions()
    latent: LatentOptions = LatentOptions()
    encoder: EncoderOptions = EncoderOptions()
    lightxml: LightXMLOptions = LightXMLOptions()
    ranking: RankingOptions = RankingOptions()
    study: StudyOptions = StudyOptions()

    def check(self, neural: bool) -> None:
        """Refuse values that contradict one another. Pipelines that do not run are not checked."""
        readers = set(KINDS) - {"citations", "titles"} - (set() if neural else NEURAL)
        if not any(getattr(self, kind).enabled for kind in readers):
            raise ParameterError("Every text scorer is switched off, so nothing learns the text.")
        asked = {f"translation.fields has {f}": f for f in self.translation.fields or ()}
        for field in ("claims", "description"):
            if (method := getattr(self.extraction, field)) != "opening":
                asked[f"extraction.{field} is {method}"] = field
        for request, field in asked.items() if neural else ():
            if field not in self.fields:
                fields = "+".join([*self.fields, field])
                raise ParameterError(f"{request}, but fields lacks {field}. Give fields={fields}.")


def resolve(
    configured: Mapping[str, Any], given: Mapping[str, Any], running: Collection[str] = ()
) -> dict[str, Any]:
    """Each of `BLOCKS`, and every training pipeline's settings with a `target` for its nodes.

    From weakest to strongest: the defaults, the top level of `configured`, its block named after
    the pipeline, then the same two in `given`, which is `--params`. Giving `pairs` asks for
    translation.
    """
    scheduler = given.get("scheduler", configured.get("scheduler"))
    if not isinstance(scheduler, str | None):
        raise ParameterError(f"scheduler is an address, as in tcp://HOST:8786, not {scheduler!r}.")
    resolved: dict[str, Any] = {"scheduler": scheduler}
    has_pairs = bool(given.get("pairs") or configured.get("pairs"))
    for name, options in BLOCKS.items():
        layers = _overlay(_block(configured, name), _block(given, name))
        resolved[name] = validated(options, layers, partial(_explain, place=(name,))).model_dump()
    for name, (system, level) in TRAINING.items():
        merged: dict[str, Any] = {"level": level, "translation": {"enabled": has_pairs}}
        for source in (configured, given):
            common = {key: source[key] for key in source if key not in {*TRAINING, *SHARED}}
            merged = _overlay(_overlay(merged, common), _block(source, name))
        settings = validated(Settings, merged, _explain)
        if name in running:
            settings.check(neural=name not in (SPARSE, "cpc_study"))
        target = Target(system=system, level=settings.level, fields=settings.fields)
        resolved[name] = settings.model_dump(exclude={"level", "fields"}) | {
            "target": target.model_dump()
        }
        _share_encoder(resolved[name]["encoder"], resolved[name]["lightxml"])
    return resolved


def owner(pipeline: str) -> str:
    """The training pipeline whose settings and results `pipeline` uses."""
    return STAGED if pipeline in STAGES else SPARSE if pipeline == "__default__" else pipeline


def _share_encoder(encoder: dict[str, Any], lightxml: dict[str, Any]) -> None:
    """An encoder that is named for one scorer is the other's default: texts are encoded once."""
    if encoder["model"]:
        lightxml["encoders"] = lightxml["encoders"] or (encoder["model"],)
    elif lightxml["encoders"]:
        encoder["model"] = lightxml["encoders"][0]


def _block(source: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    if isinstance(block := source.get(name, {}), Mapping):
        return block
    example = parameter_names(BLOCKS.get(name, Settings))[0]
    raise ParameterError(f"'{name}' is a block of parameters, such as {name}.{example}.")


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


def known_names() -> list[str]:
    """Every parameter."""
    blocks = [
        f"{name}.{inner}" for name, block in BLOCKS.items() for inner in parameter_names(block)
    ]
    return [*LOCATIONS, "scheduler", *parameter_names(), *blocks]


def _explain(fault: Mapping[str, Any], place: tuple[str, ...] = ()) -> str:
    known = known_names()
    name = ".".join(part for part in (*place, *fault["loc"]) if isinstance(part, str))
    value = fault["input"]
    if fault["type"] == "extra_forbidden":
        if name in SHARED:
            return f"{name} is the same for every pipeline, so it belongs at the top level."
        while isinstance(value, Mapping) and value:
            key, value = next(iter(value.items()))
            name += f".{key}"
        close = [k for k in known if k.endswith(f".{name}")] or get_close_matches(
            name.lower(), known, 1
        )
        advice = f"Did you mean '{close[0]}'?" if close else "docs/parameters.md lists them all."
        return f"There is no parameter '{name}'. {advice}"
    if fault["type"] == "model_type":
        example = next(k for k in known if k.startswith(f"{name}."))
        return f"'{name}' is a block of parameters, such as {example}."
    reason = fault["msg"].removeprefix("Value error, ")
    return f"The parameter {name} cannot be {value!r}. {reason}." if fault["loc"] else f"{reason}."
