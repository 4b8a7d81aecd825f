"""What each scorer adds, judged on held-out documents by rankers that learn without it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from patent_pipelines.metrics import average_precision
from patent_pipelines.parallel import run_jobs
from patent_pipelines.ranking.base import Validation
from patent_pipelines.ranking.hearing import WHOLE, Hearing
from patent_pipelines.ranking.learned import LearnedRanker
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scores import Evidence, Scores, look_up

QUICK_FOLDS, QUICK_STEPS, QUICK_DOCUMENTS = 2, 200, 2000


def contributions(
    hearing: Hearing, signals: Mapping[str, Sequence[str]]
) -> dict[Level, dict[str, dict[str, float]]]:
    """For each scorer of `signals` that has an opinion: its best P@1 alone, and the average
    precision that a quickly trained ranker loses without it."""
    found = {}
    for level in hearing.evidence:
        rows = whole_documents(hearing, level)[:QUICK_DOCUMENTS]
        evidence = rows.evidence
        alone = {
            name: judged(Scores(evidence.labels, values).top(), rows)["p_at_1"]
            for name, values in zip(evidence.names, evidence.signals, strict=True)
            if not np.isnan(values).all()
        }
        heard = {kind: names for kind, names in signals.items() if alone.keys() & set(names)}
        choices = (
            replace(rows, evidence=without(evidence, each)) for each in [(), *heard.values()]
        )
        everything, *others = run_jobs(
            lambda each: cross_validated(each, QUICK_FOLDS, QUICK_STEPS), choices
        )
        found[level] = {
            kind: {
                "p_at_1_alone": max(alone.get(name, 0) for name in names),
                "precision_lost": everything["average_precision"] - rest["average_precision"],
            }
            for (kind, names), rest in zip(heard.items(), others, strict=True)
        }
    return found


def whole_documents(hearing: Hearing, level: Level) -> Validation:
    rows = hearing.at(level)
    return rows[np.flatnonzero((hearing.states == WHOLE) & (np.diff(rows.gold.indptr) > 0))]


def without(evidence: Evidence, names: Sequence[str]) -> Evidence:
    """The candidates stay, whoever proposed them."""
    kept, context = (
        [n for n, name in enumerate(evidence.names) if name not in names],
        evidence.context,
    )
    assert context, "`Panel.consult` always gives one."
    parents, children = (a[kept] if len(a) else a for a in (context.parents, context.children))
    left = tuple(evidence.names[n] for n in kept)
    context = replace(context, parents=parents, children=children)
    return Evidence(evidence.labels, evidence.signals[kept], left, context)


def cross_validated(rows: Validation, folds: int, steps: int) -> dict[str, float]:
    values, fold_of = np.zeros(rows.evidence.labels.shape), np.arange(len(rows)) % folds
    for fold in np.unique(fold_of):
        held, others = np.flatnonzero(fold_of == fold), np.flatnonzero(fold_of != fold)
        ranker = LearnedRanker(steps).fit(rows[others if len(others) else held])
        values[held] = ranker.combine(rows.evidence[held])
    return judged(Scores(rows.evidence.labels, values).top(), rows)


def judged(ranked: Scores, rows: Validation) -> dict[str, float]:
    listed = ranked.listed & ~np.isnan(ranked.values)
    hits = listed & (look_up(rows.gold, ranked.labels) > 0)
    return {
        "p_at_1": float(hits[:, 0].mean()),
        "average_precision": average_precision(ranked.values[listed], hits[listed], rows.gold.nnz),
    }
