"""Join each level's evidence to that of the levels beside it."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scores import NO_LABEL, Context, Evidence, Scores


def in_context(
    evidence: Mapping[Level, Evidence], traits: np.ndarray, priors: np.ndarray, scheme: Scheme
) -> dict[Level, Evidence]:
    """Levels go from subclass down, and every candidate's parent is a candidate."""
    parents = {level: own.signals[:0] for level, own in evidence.items()}
    children = dict(parents)
    for upper, lower in pairwise(evidence):
        above, below = evidence[upper], evidence[lower]
        listed = below.labels != NO_LABEL
        columns = Scores(above.labels, above.labels).columns_of(scheme.above(lower, below.labels))
        parents[lower] = np.where(
            listed, np.take_along_axis(above.signals, columns[None], 2), np.nan
        )
        places = (columns + np.arange(len(columns))[:, None] * above.labels.shape[1])[listed]
        sums = [
            np.bincount(places, np.fmax(s[listed], 0), above.labels.size) for s in below.signals
        ]
        children[upper] = np.array(sums, np.float32).reshape(above.signals.shape)
    return {
        level: replace(
            own,
            context=Context(
                parents[level], children[level], traits, np.moveaxis(priors[own.labels], 2, 0)
            ),
        )
        for level, own in evidence.items()
    }
