"""Score a classifier's predictions for the test part."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from patent_pipelines.classifier import Classifier
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import TRAINING, Split
from patent_pipelines.evaluation.coverage import absences, citation_coverage
from patent_pipelines.features.featuriser import FACTS
from patent_pipelines.metrics import label_counts, ranking_metrics, set_metrics
from patent_pipelines.ranking.rankers import GridRanker
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scores import NO_LABEL
from patent_pipelines.translation.documents import Translations

FREQUENCY_BANDS = {"unseen": 0, "1-4": 1, "5-19": 5, "20-99": 20, "100+": 100}


def predict_test(classifier: Classifier, corpus: Corpus, split: Split) -> pa.Table:
    columns = classifier.featuriser.columns
    return pa.concat_tables(corpus.map(classifier.predict_batch, columns, split.rows("test")))


def evaluate(
    predictions: pa.Table,
    classifier: Classifier,
    corpus: Corpus,
    split: Split,
    translations: Translations | None,
) -> dict[str, Any]:
    """The content of `metrics.json`. Figures are fractions."""
    rows, split = translations.joined(corpus) if translations else (corpus, split)
    featuriser, manifest = classifier.featuriser, classifier.manifest
    facts = rows.table([*FACTS, featuriser.scheme.system])
    test, training = facts.take(split.rows("test")), facts.take(split.rows(*TRAINING))
    scheme = featuriser.scheme.including(test[manifest["system"]])
    gold, taught = (scheme.encode(part[scheme.system]) for part in (test, training))
    frame = predictions.to_pandas()
    frame["document"] = pd.Index(test["id"].to_pandas()).get_indexer(frame.id)

    levels, by_frequency = {}, {}
    for level in classifier.decisions:
        true = scheme.at(level, gold)
        labelled = np.flatnonzero(np.diff(true.indptr))
        ranked, selected = _as_arrays(frame[frame.level == level], scheme, level, len(test))
        ranked, selected, true = ranked[labelled], selected[labelled], true[labelled]
        counts, frequencies = (
            label_counts(ranked, selected, true),
            scheme.at(level, taught).sum(axis=0),
        )
        levels[level] = {
            "documents": len(labelled),
            "labels": int(np.count_nonzero(frequencies)),
            **ranking_metrics(ranked, true),
            **set_metrics(counts),
        }
        by_frequency[level] = _by_frequency(counts, frequencies)

    coverage = citation_coverage(featuriser.cited.links(test))
    return {
        "synthetic": classifier.synthetic,
        "levels": levels,
        "by_label_frequency": by_frequency,
        "split": {"method": split.method, **split.sizes()},
        "citation_coverage": coverage,
        "absent": absences(
            corpus, manifest["fields"], coverage if "citations" in manifest["signals"] else None
        ),
        "model": manifest | {"weights": _weights(classifier)},
        "translator": translations.translator if translations else {},
        "corpus": corpus.summary,
    }


def _as_arrays(
    rows: pd.DataFrame, scheme: Scheme, level: Level, documents: int
) -> tuple[np.ndarray, np.ndarray]:
    """(documents, ranks): the labels, and which are selected."""
    ranked = np.full((documents, rows["rank"].max()), NO_LABEL, np.int32)
    selected = np.zeros(ranked.shape, bool)
    at = rows.document.to_numpy(), rows["rank"].to_numpy() - 1
    ranked[at], selected[at] = scheme.numbers(level, rows.symbol.tolist()), rows.selected
    return ranked, selected


def _by_frequency(counts: np.ndarray, frequencies: np.ndarray) -> dict[str, dict[str, float]]:
    """Set metrics of the labels with a given number of training documents."""
    bands = np.digitize(frequencies, list(FREQUENCY_BANDS.values())) - 1
    return {
        name: {"true_labels": int(within[2].sum()), **set_metrics(within)}
        for band, name in enumerate(FREQUENCY_BANDS)
        if (within := counts[:, bands == band])[2].any()
    }


def _weights(classifier: Classifier) -> dict[Level, dict[str, float]]:
    return {
        level: dict(
            zip(classifier.manifest["signals"], decision.ranker.weights_.tolist(), strict=True)
        )
        for level, decision in classifier.decisions.items()
        if isinstance(decision.ranker, GridRanker)
    }
