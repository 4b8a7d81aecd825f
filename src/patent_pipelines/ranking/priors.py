"""What is known of a label before any document is read."""

import numpy as np

from patent_pipelines.features.training import Material
from patent_pipelines.scheme.symbols import DEPTHS
from patent_pipelines.scores import NO_LABEL

RECENT_SHARES = (1 / 6, 1 / 30)
"""A document counts e times less for each such share of the training documents that is newer."""


def label_priors(examples: Material) -> np.ndarray:
    """(labels, priors): how common a label is, overall and lately, and its place in the scheme."""
    scheme, labels = examples.batch.scheme, examples.labels
    age = 1 - examples.documents["order"].rank(pct=True).fillna(-np.inf).to_numpy()
    weights = np.column_stack([np.ones(len(age)), *(np.exp(-age / s) for s in RECENT_SHARES)])
    counts, lineage = labels.T @ weights, scheme.lineage()
    parents = scheme.labels["parent"].to_numpy()
    above = scheme.ancestors[np.arange(len(scheme)), scheme.depths - 1]
    columns = [
        *counts.T,
        counts[above, 0],
        counts[above, 1],
        counts[:, 0] @ lineage,
        np.bincount(parents[parents != NO_LABEL], minlength=len(scheme)),
        lineage.sum(axis=0),
        lineage @ (scheme.depths == DEPTHS.index("subgroup")),
        scheme.matches("/00$"),
        scheme.matches(r"^Y|^....2\d\d\d/"),
        scheme.labels["title"].is_null().to_numpy(),
    ]
    return np.log1p(np.column_stack(columns)).astype(np.float16)
