"""Ranking and set metrics. A true label that no model could propose is a miss like any other."""

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.scores import NO_LABEL, look_up

RANKS = (1, 3, 5)
BINS = 10

Ratios = dict[str, tuple[np.ndarray, np.ndarray]]
"""For each metric, what each document adds to its numerator and to its denominator."""


def f1(
    hits: np.ndarray | float, chosen: np.ndarray | float, true: np.ndarray | float
) -> np.ndarray:
    return 2 * hits / np.maximum(chosen + true, 1)


def ranking_ratios(ranked: np.ndarray, gold: csr_array) -> Ratios:
    """P@k and R@k of `ranked` (documents, ranks). Every row of `gold` has a label.

    P@k divides by k even when a document has fewer labels. `r_at_k` pools hits over all documents,
    as LightXML's code does; `r_at_k_per_document` averages each document's own recall.
    """
    hits, true = look_up(gold, ranked) > 0, np.diff(gold.indptr)
    found, ones = {k: hits[:, :k].sum(axis=1) for k in RANKS}, np.ones(len(true))
    return (
        {f"p_at_{k}": (found[k], k * ones) for k in RANKS}
        | {f"r_at_{k}": (found[k], true) for k in RANKS}
        | {f"r_at_{k}_per_document": (found[k] / true, ones) for k in RANKS}
        | {"any_hit_at_3": (found[3] > 0, ones)}
    )


def pooled(ratios: Ratios, weights: np.ndarray | float = 1.0) -> dict[str, float]:
    return {
        name: float((weights * top).sum() / (weights * bottom).sum())
        for name, (top, bottom) in ratios.items()
    }


def ranking_metrics(ranked: np.ndarray, gold: csr_array) -> dict[str, float]:
    return pooled(ranking_ratios(ranked, gold))


def label_events(
    ranked: np.ndarray, selected: np.ndarray, gold: csr_array
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The documents and labels of all that is rightly selected, selected, and true."""
    selected, true = selected & (ranked != NO_LABEL), gold.tocoo()
    masks = selected & (look_up(gold, ranked) > 0), selected
    return [*((np.nonzero(mask)[0], ranked[mask]) for mask in masks), (true.row, true.col)]


def label_counts(ranked: np.ndarray, selected: np.ndarray, gold: csr_array) -> np.ndarray:
    """(3, labels): how often each label was rightly selected, selected, and true."""
    events = label_events(ranked, selected, gold)
    return np.array([np.bincount(labels, minlength=gold.shape[1]) for _, labels in events])


def set_metrics(counts: np.ndarray) -> dict[str, float]:
    """Micro and macro P, R and F1 of `label_counts`.

    Macro figures average over the labels that are true or selected at least once.
    """
    metrics = {}
    per_label = counts[:, counts.any(axis=0)]
    for name, (hits, chosen, true) in {"micro": counts.sum(axis=1), "macro": per_label}.items():
        metrics[f"{name}_precision"] = float(np.mean(hits / np.maximum(chosen, 1)))
        metrics[f"{name}_recall"] = float(np.mean(hits / np.maximum(true, 1)))
        metrics[f"{name}_f1"] = float(np.mean(f1(hits, chosen, true)))
    return metrics


def average_precision(values: np.ndarray, right: np.ndarray, true: int) -> float:
    """Of all documents' suggestions in one list, when there are `true` labels in all."""
    (places,) = np.nonzero(right[np.argsort(-values, kind="stable")])
    return float((np.arange(1, len(places) + 1) / (places + 1)).sum() / true)


def reliability(chances: np.ndarray, right: np.ndarray) -> list[dict[str, float]]:
    """For each tenth of the probabilities that has any: their mean, and the share that is right."""
    bins = np.minimum(chances * BINS, BINS - 1).astype(int)
    return [
        {
            "documents": int((within := bins == number).sum()),
            "probability": float(chances[within].mean()),
            "precision": float(right[within].mean()),
        }
        for number in np.unique(bins)
    ]


def calibration_error(bins: list[dict[str, float]]) -> float:
    gaps = [abs(each["probability"] - each["precision"]) for each in bins]
    return float(np.average(gaps, weights=[each["documents"] for each in bins]))
