"""The documents and labels that the models of one field learn from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.features.batch import Examples
from patent_pipelines.lightxml.options import LightXMLOptions
from patent_pipelines.linear.clustering import cluster_labels, halvings_for
from patent_pipelines.parallel import job_random
from patent_pipelines.scores import NO_LABEL, Scores

FEWEST_DOCUMENTS = 10
VALIDATION_SHARE, MOST_VALIDATION = 0.1, 4000
MOST_FLAT_LABELS = 1000
MOST_LABELS_PER_DOCUMENT = 64


@dataclass(frozen=True)
class Syllabus:
    """By level, shallowest first: `positives` (texts, width) padded, and the head's `layouts`.

    `taught` and `validation` are rows of `texts`. A row's share of each epoch is in `weights`.
    """

    texts: list[str]
    positives: dict[str, np.ndarray]
    layouts: dict[str, np.ndarray]
    taught: np.ndarray
    validation: np.ndarray
    weights: np.ndarray | None = None

    @classmethod
    def of(
        cls, examples: Examples, view: str, options: LightXMLOptions, seed: int, validate: bool
    ) -> Self | None:
        """None if too few documents have this text and a label at the deepest level."""
        texts, deepest = examples.batch.excerpts, examples.levels[-1]
        rows = texts.rows_with(view)
        targets = {level: examples.targets(level)[rows] for level in examples.levels}
        labelled = np.diff(targets[deepest].indptr) > 0
        if labelled.sum() < FEWEST_DOCUMENTS:
            return None
        # Validation stands for new documents of the source: none is extra, or has taught kin.
        kin, extra = (texts.table[name].to_numpy()[rows] for name in ("kin", "extra"))
        families = job_random(seed).permutation(np.unique(kin[labelled & ~extra]))
        count = min(int(VALIDATION_SHARE * len(families)), MOST_VALIDATION) * validate
        held = np.isin(kin, families[:count])
        taught, validation = np.flatnonzero(~held), np.flatnonzero(held & labelled & ~extra)
        widest = {level: np.diff(labels.indptr).max() for level, labels in targets.items()}
        return cls(
            texts.of(view, rows),
            {
                level: Scores.from_sparse(
                    labels, min(widest[level], MOST_LABELS_PER_DOCUMENT)
                ).labels
                for level, labels in targets.items()
            },
            {
                level: _layout(labels, rows, examples.batch.ngrams, options, seed)
                for level, labels in targets.items()
            },
            taught,
            validation,
            inverse_frequencies(targets[deepest][taught]) if options.oversample else None,
        )


def inverse_frequencies(targets: csr_array) -> np.ndarray:
    """Each document's chance to be drawn: the sum of its labels' inverse frequencies."""
    weights = targets @ (1 / np.maximum(targets.sum(axis=0), 1).astype(np.float64))
    return weights / weights.sum()


def _layout(
    targets: csr_array, rows: np.ndarray, ngrams: csr_array, options: LightXMLOptions, seed: int
) -> np.ndarray:
    """The labels in use or, to recall and rank, their (clusters, size)."""
    labels = np.unique(targets.indices)
    if (options.mode or ("flat" if len(labels) <= MOST_FLAT_LABELS else "rank")) == "flat":
        return labels
    members = targets.T.tocsr()[labels]
    members = csr_array(
        (members.data, rows[members.indices].astype(np.int32), members.indptr),
        (len(labels), ngrams.shape[0]),
    )
    halvings = halvings_for(len(labels), options.cluster_size)
    clusters = cluster_labels(ngrams, members, halvings, seed)
    layout = np.full((len(clusters), max(map(len, clusters))), NO_LABEL, np.int32)
    for row, cluster in zip(layout, clusters, strict=True):
        row[: len(cluster)] = labels[cluster]
    return layout
