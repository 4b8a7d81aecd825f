"""Lay the French study's cells out as the paper's tables, with its figures beside them."""

from typing import Any

import pandas as pd

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import Split
from patent_pipelines.evaluation.coverage import absences
from patent_pipelines.evaluation.ipc_study import ALL

METRICS = [f"{kind}_at_{k}" for kind in "pr" for k in (1, 3, 5)]
VIEW_TITLES = {"abstract": "title + abstract", "claims": "claims", "description": "description"}
BASELINES = {
    "group": {
        "abstract": (61.08, 37.24, 26.84, 27.67, 50.61, 60.80),
        "claims": (58.60, 35.61, 25.83, 26.54, 48.39, 58.50),
        "description": (58.99, 36.30, 26.26, 26.72, 49.33, 59.48),
    },
    "subgroup": {
        "abstract": (12.59, 8.80, 7.12, 4.76, 9.99, 13.47),
        "claims": (15.34, 10.65, 8.50, 5.80, 12.09, 16.07),
        "description": (18.52, 12.54, 9.87, 7.01, 14.23, 18.67),
    },
}
"""`METRICS` in per cent, from tables 5 and 6 of Zuo et al.: INPI-CLS, tested on 2020-21."""
COMPARISONS: dict[str, dict[str, dict[str, float]]] = {
    "group": {
        "baseline": {view: figures[0] for view, figures in BASELINES["group"].items()},
        "ensemble": {ALL: 63.97},
        "textrank": {"claims": 47.11, "description": 56.35},
        "sao": {"claims": 47.57},
        "vocabulary": {"abstract": 60.98, "claims": 58.52, "description": 58.08},
        "sampling": {"abstract": 54.16, "claims": 48.90, "description": 52.38},
        "oversampling": {"abstract": 56.86, "claims": 53.62, "description": 55.47},
    },
    "subgroup": {
        "baseline": {view: figures[0] for view, figures in BASELINES["subgroup"].items()},
        "ensemble": {ALL: 17.40},
        "sampling": {"abstract": 28.93, "claims": 26.91, "description": 28.18},
        "french": {"claims": 32.43},
        "translated": {"claims": 34.06},
    },
}
"""P@1 in per cent, from its tables 7 and 8."""


def summarise(
    cells: pd.DataFrame, corpus: Corpus, split: Split, translator: dict[str, Any]
) -> dict[str, Any]:
    """The content of the study's `metrics.json`. A variant is named `level.method.view`."""
    together = cells[cells.encoder == ALL]
    names = together.level + "." + together.method + "." + together.view
    figures = together.set_index(names).select_dtypes("number")
    alone = cells.query("level == 'group' and method == 'baseline' and encoder != @ALL")
    return {
        "synthetic": corpus.summary["synthetic"],
        "variants": {name: row.dropna().to_dict() for name, row in figures.iterrows()},
        "encoders": {
            name: dict(zip(own.view, own.p_at_1, strict=True))
            for name, own in alone.groupby("encoder", sort=False)
        },
        "fine_tuned": bool(cells.fine_tuned.dropna().any()),
        "split": {"method": split.method, **split.sizes()},
        "translator": translator,
        "absent": absences(corpus, (), None, sparse=False),
        "corpus": corpus.summary,
    }
