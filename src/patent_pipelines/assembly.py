"""Make a classifier of trained scorers, by learning from held-out documents how to combine them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from patent_pipelines.cache import Cache
from patent_pipelines.classifier import DOCUMENTS_PER_JOB, Classifier
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import Split
from patent_pipelines.features.training import TrainingSet
from patent_pipelines.ranking.contributions import contributions
from patent_pipelines.ranking.cutoffs import CUTOFFS
from patent_pipelines.ranking.decision import RankingOptions
from patent_pipelines.ranking.hearing import WHOLE, Examiner, Hearing
from patent_pipelines.ranking.judge import Judge
from patent_pipelines.ranking.priors import label_priors
from patent_pipelines.scheme.lifetimes import withdrawn_labels
from patent_pipelines.scorers.panel import Panel, TrainedScorers
from patent_pipelines.sources.reading import LIFETIMES, SCHEMES
from patent_pipelines.sources.schemes import side_rows


def assemble(
    features: TrainingSet,
    corpus: Corpus,
    split: Split,
    options: RankingOptions,
    seed: int,
    cache: Cache,
    *scorers: TrainedScorers,
) -> Classifier:
    hearing, examiner = hear(features, corpus, split, options, seed, cache, scorers)
    judge = Judge.fit(hearing, examiner.cutoffs, features, options)
    names = hearing.evidence["subclass"].names
    signals = {kind: list(filter(s.gives, names)) for kind, s in examiner.panel.scorers.items()}
    facts = {
        "signals": list(names),
        "ranking": options.model_dump(),
        "held_out": int((hearing.states == WHOLE).sum()),
        "contributions": contributions(hearing, signals),
    }
    return finished(features, corpus, Panel.joined(kind.final for kind in scorers), judge, facts)


def finished(
    features: TrainingSet, corpus: Corpus, panel: Panel, judge: Judge, facts: dict[str, Any]
) -> Classifier:
    """Of parts that have learned all the training documents of `features`."""
    featuriser, scheme = features.both.featuriser, features.scheme
    withdrawn = withdrawn_labels(scheme, side_rows(corpus, SCHEMES), side_rows(corpus, LIFETIMES))
    manifest = (
        {"calibrated": True, "refit": False}
        | facts
        | {
            "system": scheme.system,
            "edition": scheme.edition,
            "fields": list(featuriser.analyser.fields),
            **features.summary,
            "scorers": panel.describe(),
            "version": "",  # Until it is stored.
        }
    )
    return Classifier(featuriser, panel, judge, manifest, withdrawn, features.seen)


def hear(
    features: TrainingSet,
    corpus: Corpus,
    split: Split,
    options: RankingOptions,
    seed: int,
    cache: Cache,
    scorers: Sequence[TrainedScorers],
) -> tuple[Hearing, Examiner]:
    """Of `tune`, and of each fold that every scorer could do without. Also `tune`'s examiner."""
    examiners, parts = list[Examiner](), list[list[Hearing]]()
    for name, rows in zip(features.names[:-1], split.held_out(), strict=True):
        if any(name not in kind.names for kind in scorers):
            continue
        seen, panel = features.material(name), Panel.joined(kind.panel(name) for kind in scorers)
        panel.use(cache)
        cutoffs = {level: CUTOFFS[options.cutoff](level).fit(seen) for level in seen.levels}
        examiners.append(
            Examiner(seen.featuriser, panel, label_priors(seen), cutoffs, options.candidates, seed)
        )
        system = seen.batch.scheme.system
        rows = _drawn(corpus, system, rows, options.documents, seed)
        columns, title = [*seen.featuriser.columns, system], "Scoring held-out documents"
        parts += corpus.map_evenly(examiners[-1].hear, columns, rows, DOCUMENTS_PER_JOB, title)
    return Hearing.join(parts), examiners[0]


def _drawn(
    corpus: Corpus, system: str, rows: np.ndarray, most: int | None, seed: int
) -> np.ndarray:
    """At random, but first those with full symbols, which every level can use."""
    codes = corpus.table([system])[system].take(rows)
    coarse = np.array(["/" not in "".join(symbols) for symbols in codes.to_pylist()])
    order = np.lexsort((np.random.default_rng(seed).random(len(rows)), coarse))
    return np.sort(rows[order[:most]])
