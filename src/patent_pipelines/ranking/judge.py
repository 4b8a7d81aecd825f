"""Every level's decision, made to agree with one another and with how familiar a document is."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from patent_pipelines.arrays import load_array, save_arrays
from patent_pipelines.features.batch import Batch
from patent_pipelines.features.training import TrainingSet
from patent_pipelines.ranking.automatic import TrackRecord
from patent_pipelines.ranking.cutoffs import CUTOFFS, Cutoff
from patent_pipelines.ranking.decision import Decision, RankingOptions
from patent_pipelines.ranking.hearing import FOREIGN, WHOLE, Hearing
from patent_pipelines.ranking.narrowing import narrowed
from patent_pipelines.ranking.novelty import Novelty
from patent_pipelines.ranking.priors import label_priors
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scores import NO_LABEL, Evidence, Scores, look_up

OFFERED = 60


@dataclass(frozen=True)
class Verdict:
    """By level, the candidates by falling probability and which of them the cut-off selects."""

    chances: dict[Level, Scores]
    selected: dict[Level, np.ndarray]
    unfamiliar: np.ndarray


@dataclass(frozen=True)
class Judge:
    decisions: Mapping[Level, Decision]
    priors: np.ndarray
    novelty: Novelty
    record: TrackRecord

    @classmethod
    def fit(
        cls,
        hearing: Hearing,
        held_out: Mapping[Level, Cutoff],
        features: TrainingSet,
        options: RankingOptions,
    ) -> Self:
        examples = features.both
        growth = len(examples.batch) / len(features.fit.batch)
        decisions, chances = {}, {}
        for level, cutoff in held_out.items():
            final = CUTOFFS[options.cutoff](level).fit(examples)
            decisions[level], chances[level] = Decision.fit(hearing, cutoff, final, growth, options)
        traits, whole = _traits(hearing.evidence), np.flatnonzero(hearing.states == WHOLE)
        novelty = Novelty().fit(traits[hearing.states != FOREIGN])
        chances, firsts, right = coherent(chances, examples.batch.scheme), [], []
        _, trust = novelty.judge(traits[whole], chances["subclass"].values[:, 0])
        for level, ranked in chances.items():
            gold = hearing.gold[level][whole]
            firsts.append(np.where(np.diff(gold.indptr), trust * ranked.values[:, 0], np.nan))
            right.append(look_up(gold, ranked.labels[:, :1])[:, 0] > 0)
        record = TrackRecord().fit(np.array(firsts), np.array(right))
        return cls(decisions, label_priors(examples), novelty, record)

    def apply(self, batch: Batch, evidence: Mapping[Level, Evidence], heirs: np.ndarray) -> Verdict:
        """`heirs` says for each label which is to be answered in its place, if any."""
        decisions = self.decisions
        ranked = {level: decisions[level].ranker.rank(evidence[level]) for level in decisions}
        own = {level: decisions[level].calibration.apply(ranked[level]) for level in decisions}
        own = {level: narrowed(each, heirs) for level, each in own.items()}
        own = coherent(own, batch.scheme)
        unfamiliar, trust = self.novelty.judge(_traits(evidence), own["subclass"].values[:, 0])
        chances = {
            level: Scores(each.labels, each.values * trust[:, None]) for level, each in own.items()
        }
        selected = {
            level: decisions[level].select(batch, ranked[level], each)
            for level, each in chances.items()
        }
        return Verdict(chances, selected, unfamiliar)

    def commonest(self, labels: np.ndarray, heirs: np.ndarray) -> list[int]:
        """Of the `labels` that have an heir."""
        labels = labels[heirs[labels] != NO_LABEL]
        return labels[np.argsort(-self.priors[labels, 0], kind="stable")[:OFFERED]].tolist()

    def save(self, folder: Path) -> None:
        for level, decision in self.decisions.items():
            decision.save(folder / level)
        save_arrays(folder, priors=self.priors)
        self.novelty.save(folder / "novelty")
        self.record.save(folder / "record")

    @classmethod
    def load(cls, folder: Path, levels: tuple[Level, ...], options: RankingOptions) -> Self:
        return cls(
            {level: Decision.load(folder / level, level, options) for level in levels},
            load_array(folder, "priors"),
            Novelty().load(folder / "novelty"),
            TrackRecord().load(folder / "record"),
        )


def coherent(chances: Mapping[Level, Scores], scheme: Scheme) -> dict[Level, Scores]:
    """Raise each label to the probability of its likeliest child. Levels go from subclass down."""
    raised, levels = dict(chances), list(chances)
    for upper, lower in reversed(list(pairwise(levels))):
        parents, children = raised[upper], raised[lower]
        rows, ranks = np.nonzero(children.listed)
        columns = parents.columns_of(scheme.above(lower, children.labels))[rows, ranks]
        values = parents.values.copy()
        np.maximum.at(values, (rows, columns), children.values[rows, ranks])
        raised[upper] = Scores(parents.labels, values).top()
    return raised


def _traits(evidence: Mapping[Level, Evidence]) -> np.ndarray:
    context = evidence["subclass"].context
    assert context, "`Panel.consult` always gives one."
    return context.traits
