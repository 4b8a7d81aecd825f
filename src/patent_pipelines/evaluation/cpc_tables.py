"""Summarise a study's repeats as the CPC paper's tables."""

from typing import Any

import pandas as pd
from scipy.special import stdtrit

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import Split, Target
from patent_pipelines.evaluation.coverage import absences
from patent_pipelines.evaluation.cpc_study import tuning_pool

METRICS = {
    "micro_precision": "Micro-P",
    "micro_recall": "Micro-R",
    "micro_f1": "Micro-F1",
    "macro_f1": "Macro-F1",
}
PUBLISHED = {
    "grid + linear": (69.951, 68.392, 69.146, 74.281),
    "grid + tree": (69.926, 68.400, 69.154, 74.274),
    "grid + selective": (73.749, 66.418, 69.892, 74.262),
    "stacked + linear": (63.391, 47.804, 54.505, 57.452),
    "stacked + tree": (62.517, 48.799, 54.812, 57.652),
    "stacked + selective": (63.423, 47.52, 54.505, 57.403),
}
"""`METRICS` in per cent, from tables 2 and 3 of Tran and Kavuluru: US grants of 2011, full text."""


def summarise(cells: pd.DataFrame, corpus: Corpus, pools: Split, target: Target) -> dict[str, Any]:
    """The content of the study's `metrics.json`.

    Each metric has its mean and, as `_ci`, half the width of its 95% Student interval.
    """
    repeats = cells.repeat.nunique()
    figures = cells.drop(columns=["repeat", "documents", "citation_coverage"])
    by_variant = figures.groupby("variant", sort=False)
    half_widths = by_variant.sem() * stdtrit(repeats - 1, 0.975)
    coverage = float(cells.citation_coverage.mean())
    return {
        "synthetic": corpus.summary["synthetic"],
        "target": target.model_dump(),
        "variants": by_variant.mean().join(half_widths.add_suffix("_ci")).to_dict("index"),
        "repeats": repeats,
        "pools": {
            "method": pools.method,
            "tuning": len(tuning_pool(pools)),
            "scoring": len(pools.rows("test")),
            "scored_per_repeat": round(cells.documents.mean()),
        },
        "citation_coverage": coverage,
        "absent": absences(corpus, target.fields, coverage),
        "corpus": corpus.summary,
    }
