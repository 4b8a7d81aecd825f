"""Ranking and set metrics. A true label that no model could propose is a miss like any other."""

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.scores import NO_LABEL, look_up

RANKS = (1, 3, 5)


def f1(
    hits: np.ndarray | float, chosen: np.ndarray | float, true: np.ndarray | float
) -> np.ndarray:
    return 2 * hits / np.maximum(chosen + true, 1)


def ranking_metrics(ranked: np.ndarray, gold: csr_array) -> dict[str, float]:
    """P@k and R@k of `ranked` (documents, ranks). Every row of `gold` has a label.

    P@k divides by k even when a document has fewer labels. `r_at_k` pools hits over all documents,
    as LightXML's code does; `r_at_k_per_document` averages each document's own recall.
    """
    hits, true = look_up(gold, ranked) > 0, np.diff(gold.indptr)
    found = {k: hits[:, :k].sum(axis=1) for k in RANKS}
    return (
        {f"p_at_{k}": float(found[k].mean() / k) for k in RANKS}
        | {f"r_at_{k}": float(found[k].sum() / true.sum()) for k in RANKS}
        | {f"r_at_{k}_per_document": float((found[k] / true).mean()) for k in RANKS}
    )


def label_counts(ranked: np.ndarray, selected: np.ndarray, gold: csr_array) -> np.ndarray:
    """(3, labels): how often each label was rightly selected, selected, and true."""
    selected = selected & (ranked != NO_LABEL)
    groups = ranked[selected & (look_up(gold, ranked) > 0)], ranked[selected], gold.indices
    return np.array([np.bincount(labels, minlength=gold.shape[1]) for labels in groups])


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
