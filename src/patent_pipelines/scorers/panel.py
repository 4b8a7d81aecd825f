"""Several named scorers, consulted and stored together."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from patent_pipelines.arrays import load_array, save_arrays
from patent_pipelines.cache import Cache, Workspace
from patent_pipelines.features.batch import Batch
from patent_pipelines.features.training import TrainingSet
from patent_pipelines.lightxml.options import LightXMLOptions
from patent_pipelines.options import Options
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scorers.base import Scorer
from patent_pipelines.scorers.citations import CitationOptions, CitationScorer
from patent_pipelines.scorers.hierarchy import HierarchyOptions, HierarchyScorer
from patent_pipelines.scorers.lightxml import LightXMLScorer
from patent_pipelines.scorers.tree import TreeScorer, TreeScorerOptions
from patent_pipelines.scores import NO_LABEL, Evidence, Scores, union
from patent_pipelines.storage import read_json, scratch_in, write_json

KINDS: dict[str, tuple[type[Scorer], type[Options]]] = {
    "tree": (TreeScorer, TreeScorerOptions),
    "hierarchy": (HierarchyScorer, HierarchyOptions),
    "citations": (CitationScorer, CitationOptions),
    "lightxml": (LightXMLScorer, LightXMLOptions),
}
NEURAL = {"lightxml"}
"""The kinds that read excerpts, and import torch."""


@dataclass(frozen=True)
class Panel:
    scorers: Mapping[str, Scorer]

    def propose(self, batch: Batch, level: Level, k: int) -> list[Scores]:
        return [scorer.top(batch, level, k) for scorer in self.scorers.values()]

    def rate(self, batch: Batch, level: Level, proposals: Sequence[Scores]) -> Evidence:
        """Every scorer's signals for every label of `proposals`, given in the scorers' order."""
        candidates = union(proposals)
        signals: dict[str, np.ndarray] = {}
        for scorer, own in zip(self.scorers.values(), proposals, strict=True):
            if scorer.proposes_its_signal:
                known = own.at(candidates)
                others = np.where(np.isnan(known), candidates, NO_LABEL)
                ((name, values),) = scorer.score(batch, level, others).items()
                signals[name] = np.fmax(known, values)
            else:
                signals |= scorer.score(batch, level, candidates)
        return Evidence(candidates, np.stack(list(signals.values())), tuple(signals))

    def consult(self, batch: Batch, level: Level, k: int) -> Evidence:
        return self.rate(batch, level, self.propose(batch, level, k))

    def describe(self) -> dict[str, dict]:
        return {name: scorer.describe() for name, scorer in self.scorers.items()}

    def save(self, folder: Path) -> None:
        write_json(folder / "scorers.json", self.describe())
        for name, scorer in self.scorers.items():
            scorer.save(folder / name)

    @classmethod
    def load(cls, folder: Path, levels: tuple[Level, ...]) -> Self:
        scorers = {}
        for name, entry in read_json(folder / "scorers.json").items():
            scorer, options = KINDS[entry["kind"]]
            scorers[name] = scorer(options(**entry["options"]), entry["seed"]).load(
                folder / name, levels
            )
        return cls(scorers)


@dataclass(frozen=True)
class TrainedScorers:
    """The scorers of one kind; none if that kind is switched off.

    `held_out` saw only `fit`, and `proposals` are its best labels for `tune`, by level. `final`
    goes into the classifier.
    """

    held_out: Panel
    proposals: Mapping[Level, list[Scores]]
    final: Panel

    @classmethod
    def write(
        cls,
        kind: str,
        features: TrainingSet,
        options: Options,
        k: int,
        seed: int,
        cache: Cache,
        folder: Path,
    ) -> None:
        """Train and save. `folder` keeps the checkpoints of an interrupted attempt."""
        with scratch_in(folder, resume=True) as scratch:
            scorer = KINDS[kind][0](options, seed, Workspace(cache, scratch))
            enabled = {kind: scorer} if options.model_dump()["enabled"] else {}
            cls.train(enabled, features, k).save(folder)

    @classmethod
    def train(cls, scorers: Mapping[str, Scorer], features: TrainingSet, k: int) -> Self:
        held_out = Panel({name: scorer.fit(features.fit) for name, scorer in scorers.items()})
        final = Panel({name: s.refitted(features.both) for name, s in held_out.scorers.items()})
        tune = features.tune
        return cls(
            held_out,
            {level: held_out.propose(tune.batch, level, k) for level in tune.levels},
            final,
        )

    def save(self, folder: Path) -> None:
        write_json(folder / "levels.json", list(self.proposals))
        for name, panel in {"held_out": self.held_out, "final": self.final}.items():
            shutil.rmtree(folder / name, ignore_errors=True)  # An interrupted attempt's.
            panel.save(folder / name)
        for level, proposals in self.proposals.items():
            for name, scores in zip(self.held_out.scorers, proposals, strict=True):
                save_arrays(folder / "tune" / level / name, **vars(scores))

    @classmethod
    def load(cls, folder: Path) -> Self:
        levels = tuple(read_json(folder / "levels.json"))
        held_out, final = (Panel.load(folder / name, levels) for name in ("held_out", "final"))
        proposals = {
            level: [
                Scores(
                    *(load_array(folder / "tune" / level / name, a) for a in ("labels", "values"))
                )
                for name in held_out.scorers
            ]
            for level in levels
        }
        return cls(held_out, proposals, final)
