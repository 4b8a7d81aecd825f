"""Take withdrawn and unwanted labels out of a ranking."""

import numpy as np

from patent_pipelines.scores import NO_LABEL, Scores, union


def narrowed(chances: Scores, heirs: np.ndarray) -> Scores:
    """Each label gives its probability to its heir, which is right if any that it stands for is."""
    labels = np.where(chances.listed, heirs[chances.labels], NO_LABEL)
    if (labels == chances.labels).all():
        return chances
    merged = union([Scores(labels, chances.values)])
    rows, ranks = np.nonzero(labels != NO_LABEL)
    columns, wrong = Scores(merged, merged).columns_of(labels), np.ones(merged.shape)
    np.multiply.at(wrong, (rows, columns[rows, ranks]), 1 - chances.values[rows, ranks])
    return Scores(merged, 1 - wrong).top()
