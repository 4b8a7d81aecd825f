"""Compare classifiers on labelled documents that none of them has seen."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from patent_pipelines.classifier import Classifier
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.marks import marks_of
from patent_pipelines.corpus.schema import TEXT_FIELDS
from patent_pipelines.errors import InputError
from patent_pipelines.evaluation.evaluate import (
    answers_of,
    automatic,
    predictions_for,
    routed,
    unfamiliar_share,
)
from patent_pipelines.sources.rows import one_per_publication


def compare(
    corpus: Corpus, classifiers: Sequence[Classifier], precision: float, routing: Sequence[Path]
) -> dict[str, Any]:
    """Codes are scored as printed. `p_at_1_gain` is over the first model, with its 95% margin."""
    if len(systems := {each.scheme.system for each in classifiers}) > 1:
        raise InputError(
            "One model is of the CPC and another of the IPC, so they cannot be compared."
        )
    (system,), rows = systems, one_per_publication(corpus, classifiers[0].language)

    def sort(documents: pa.Table) -> np.ndarray:
        readable = [each.can_read(documents) for each in classifiers]
        seen = [
            np.isin(marks_of(documents, each.manifest["fields"]), each.seen).any(axis=1)
            for each in classifiers
        ]
        return np.array(
            [np.all([*readable, documents[system].is_valid()], axis=0), np.any(seen, axis=0)]
        )

    usable, seen = np.hstack(list(corpus.map(sort, ["id", "family", *TEXT_FIELDS, system], rows)))
    counts = {"seen": int((usable & seen).sum()), "unusable": int((~usable).sum())}
    if not len(rows := rows[usable & ~seen]):
        raise InputError(
            f"No document is left to judge by: a model has seen {counts['seen']:,}, and "
            f"{counts['unusable']:,} lack text or {system.upper()} codes."
        )
    true, models, first = corpus.table(["id", system]).take(rows), [], None
    for classifier in classifiers:
        frame = predictions_for(classifier, corpus, rows).to_pandas()
        answers = answers_of(classifier, frame, true)
        first = first or answers
        levels: dict[str, Any] = {}
        for level in (each for each in answers if all(each in c.levels for c in classifiers)):
            gains = answers[level].right.astype(int) - first[level].right
            gain = [float(gains.mean()), float(1.96 * gains.std() / np.sqrt(len(gains)))]
            levels[level] = answers[level].figures() | {"p_at_1_gain": gain}
        models.append(
            {
                "version": classifier.fingerprint,
                "levels": levels,
                "automatic": automatic(classifier, frame, true, precision),
                "unfamiliar": unfamiliar_share(frame),
            }
            | routed(classifier, frame, true, routing, precision)
        )
    return {"documents": len(rows), **counts, "models": models}
