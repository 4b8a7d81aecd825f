"""Several named scorers, consulted and stored together."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from patent_pipelines.cache import Cache, Workspace
from patent_pipelines.features.batch import Batch
from patent_pipelines.features.training import TrainingSet
from patent_pipelines.lightxml.options import LightXMLOptions
from patent_pipelines.options import Options
from patent_pipelines.scheme.symbols import Level, levels_to
from patent_pipelines.scorers.base import Scorer
from patent_pipelines.scorers.citations import CitationOptions, CitationScorer
from patent_pipelines.scorers.context import in_context
from patent_pipelines.scorers.encoder import EncoderOptions, EncoderScorer
from patent_pipelines.scorers.hierarchy import HierarchyOptions, HierarchyScorer
from patent_pipelines.scorers.latent import LatentOptions, LatentScorer
from patent_pipelines.scorers.lightxml import LightXMLScorer
from patent_pipelines.scorers.neighbours import NeighbourOptions, NeighbourScorer
from patent_pipelines.scorers.titles import TitleOptions, TitleScorer
from patent_pipelines.scorers.tree import TreeScorer, TreeScorerOptions
from patent_pipelines.scores import NO_LABEL, Evidence, Scores, union
from patent_pipelines.storage import read_json, scratch_in, write_json

KINDS: dict[str, tuple[type[Scorer], type[Options]]] = {
    "tree": (TreeScorer, TreeScorerOptions),
    "hierarchy": (HierarchyScorer, HierarchyOptions),
    "citations": (CitationScorer, CitationOptions),
    "neighbours": (NeighbourScorer, NeighbourOptions),
    "titles": (TitleScorer, TitleOptions),
    "latent": (LatentScorer, LatentOptions),
    "encoder": (EncoderScorer, EncoderOptions),
    "lightxml": (LightXMLScorer, LightXMLOptions),
}
NEURAL = {"encoder", "lightxml"}
"""The kinds that read excerpts, and import torch."""
FEWEST_CANDIDATES = 5


@dataclass(frozen=True)
class Panel:
    scorers: Mapping[str, Scorer]

    def propose(self, batch: Batch, level: Level, k: int) -> list[Scores]:
        return [scorer.top(batch, level, k) for scorer in self.scorers.values()]

    def rate(
        self, batch: Batch, level: Level, proposals: Sequence[Scores], *others: Scores
    ) -> Evidence:
        """Every scorer's signals for every label of `proposals`, given in the scorers' order.

        The labels of `others` are rated too.
        """
        candidates = union([*proposals, *others])
        signals: dict[str, np.ndarray] = {}
        for scorer, own in zip(self.scorers.values(), proposals, strict=True):
            if scorer.proposes_its_signal:
                known = own.at(candidates)
                unrated = np.where(np.isnan(known), candidates, NO_LABEL)
                ((name, values),) = scorer.score(batch, level, unrated).items()
                signals[name] = np.fmax(known, values)
            else:
                signals |= scorer.score(batch, level, candidates)
        return Evidence(candidates, np.array(list(signals.values()), np.float32), tuple(signals))

    def consult(
        self,
        batch: Batch,
        levels: Sequence[Level],
        k: int,
        priors: np.ndarray,
        offered: Sequence[int] = (),
    ) -> dict[Level, Evidence]:
        """Each level's candidates include the parents of those of the level below.

        The labels `offered` are candidates at the deepest level for every document.
        """
        scheme, found = batch.scheme, {}
        above = np.tile(np.array(offered, np.int32), (len(batch), 1))
        for level in reversed(levels):
            wanted = k if level == levels[-1] else max(k // 2, FEWEST_CANDIDATES)
            found[level] = self.rate(
                batch, level, self.propose(batch, level, wanted), Scores(above, above)
            )
            above = scheme.above(level, found[level].labels)
        return in_context(
            {level: found[level] for level in levels}, self.traits(batch), priors, scheme
        )

    def traits(self, batch: Batch) -> np.ndarray:
        """(documents, traits): the log of a document's length, then signs that it is familiar."""
        sizes = np.diff(batch.counted.bounds)
        known = np.diff(batch.ngrams.indptr) / np.maximum(sizes, 1)
        signs = [sign for scorer in self.scorers.values() for sign in scorer.familiarity(batch)]
        return np.column_stack([np.log1p(sizes), known, *signs]).astype(np.float32)

    def use(self, cache: Cache, scratch: Path | None = None) -> None:
        """Keep frozen encoders' vectors in `cache`, and work in `scratch`, from now on."""
        for scorer in self.scorers.values():
            scorer.workspace = Workspace(cache, scratch)

    @classmethod
    def joined(cls, panels: Iterable[Self]) -> Self:
        return cls({name: scorer for panel in panels for name, scorer in panel.scorers.items()})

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
    """The scorer of one kind; none if that kind is switched off or has nothing to go on.

    The ranker learns from those that have seen only some examples, which have their `names`. The
    `final` one goes into the classifier.
    """

    folder: Path
    levels: tuple[Level, ...]
    names: list[str]

    def panel(self, name: str) -> Panel:
        """Mapped anew, so that it leaves the memory once it is dropped."""
        return Panel.load(self.folder / name, self.levels)

    @property
    def final(self) -> Panel:
        return self.panel("both")

    @classmethod
    def write(
        cls, kind: str, features: TrainingSet, options: Any, seed: int, cache: Cache, folder: Path
    ) -> None:
        """Train and save. `folder` keeps the checkpoints of an interrupted attempt."""
        with scratch_in(folder, resume=True) as scratch:
            scorer, names = KINDS[kind][0](options, seed, Workspace(cache, scratch)), []
            used = options.enabled and scorer.applies(features.fit)
            levels = levels_to(features.summary["level"])
            steps = {"fit": scorer.fit, "both": scorer.refitted}
            for name in features.names:
                shutil.rmtree(folder / name, ignore_errors=True)  # An interrupted run's.
                train = steps.get(name, scorer.without_fold)
                if (trained := train(features.material(name)) if used else None) or not used:
                    Panel({kind: trained} if trained else {}).save(folder / name)
                    names.append(name)
                if trained and kind not in NEURAL:  # Mapped, it leaves the memory to the next.
                    trained.load(folder / name / kind, levels)
            write_json(folder / "trained.json", {"levels": levels, "on": names})

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = read_json(folder / "trained.json")
        return cls(folder, tuple(stored["levels"]), stored["on"])
