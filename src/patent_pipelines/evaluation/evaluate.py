"""Score a classifier's predictions for the test part."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from patent_pipelines.cache import Cache
from patent_pipelines.classifier import DOCUMENTS_PER_JOB, Classifier
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import TRAINING, Split
from patent_pipelines.evaluation.answers import Answers
from patent_pipelines.evaluation.coverage import absences, citation_coverage
from patent_pipelines.features.featuriser import FACTS
from patent_pipelines.metrics import reliability
from patent_pipelines.query import PRECISION, Query
from patent_pipelines.ranking.rankers import GridRanker
from patent_pipelines.routing import Routing
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scores import look_up
from patent_pipelines.translation.documents import Translations

PRECISIONS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98)


def predict_test(classifier: Classifier, corpus: Corpus, split: Split, cache: Cache) -> pa.Table:
    classifier.panel.use(cache)
    return predictions_for(classifier, corpus, split.rows("test"))


def predictions_for(classifier: Classifier, corpus: Corpus, rows: np.ndarray) -> pa.Table:
    """Withdrawn symbols are among them, since true codes are scored as printed."""
    printed = classifier.as_printed()

    def job(documents: pa.Table) -> pa.Table:
        return printed.named(printed.suggest(documents, Query()), documents)

    columns = printed.featuriser.columns
    return pa.concat_tables(corpus.map_evenly(job, columns, rows, DOCUMENTS_PER_JOB, "Predicting"))


def evaluate(
    predictions: pa.Table,
    classifier: Classifier,
    corpus: Corpus,
    split: Split,
    translations: Translations | None,
    routing: Sequence[Path],
) -> dict[str, Any]:
    """The content of `metrics.json`. Figures are fractions."""
    rows, split = translations.joined(corpus) if translations else (corpus, split)
    featuriser, manifest = classifier.featuriser, classifier.manifest
    facts = rows.table([*FACTS, system := featuriser.scheme.system])
    test, training = facts.take(split.rows("test")), facts.take(split.rows(*TRAINING))
    frame, frequencies = (
        predictions.to_pandas(),
        featuriser.scheme.encode(training[system]).sum(axis=0),
    )
    answers = answers_of(classifier, frame, test)
    scheme = answers["subclass"].scheme
    frequencies = np.pad(frequencies, (0, len(scheme) - len(frequencies)))
    coverage = citation_coverage(featuriser.cited.links(test))
    return {
        "synthetic": classifier.synthetic,
        "levels": {
            level: own.figures() | {"labels": int((frequencies[scheme.of_level(level)] > 0).sum())}
            for level, own in answers.items()
        },
        "intervals": {level: own.intervals() for level, own in answers.items()},
        "by_section": {level: own.by_section() for level, own in answers.items()},
        "by_label_frequency": {k: own.by_frequency(frequencies) for k, own in answers.items()},
        "reliability": {k: reliability(own.chances, own.right) for k, own in answers.items()},
        "confusions": {level: own.confusions() for level, own in answers.items()},
        "automatic": [automatic(classifier, frame, test, precision) for precision in PRECISIONS],
        "unfamiliar": unfamiliar_share(frame),
        **routed(classifier, frame, test, routing, PRECISION),
        "split": {"method": split.method, **split.sizes()},
        "citation_coverage": coverage,
        "absent": absences(
            corpus, manifest["fields"], coverage if "citations" in manifest["signals"] else None
        ),
        "model": manifest | {"weights": _weights(classifier)},
        "translator": translations.translator if translations else {},
        "corpus": corpus.summary,
    }


def answers_of(
    classifier: Classifier, predictions: pd.DataFrame, documents: pa.Table
) -> dict[Level, Answers]:
    """`documents` has `id` and the true codes. A level at which none has a code is left out."""
    codes = documents[classifier.manifest["system"]]
    scheme = classifier.featuriser.scheme.including(codes)
    rows = predictions.assign(
        document=pd.Index(documents["id"].to_pandas()).get_indexer(predictions.id)
    )
    found = {level: Answers.of(rows, codes, scheme, level) for level in classifier.levels}
    return {level: own for level, own in found.items() if len(own)}


def automatic(
    classifier: Classifier, predictions: pd.DataFrame, documents: pa.Table, precision: float
) -> dict[str, Any]:
    """The share decided, by level too, and its precision where the true codes go deep enough."""
    decided, hits = classifier.decide(predictions, precision).query("automatic"), []
    codes = documents[classifier.scheme.system]
    scheme, ids = classifier.scheme.including(codes), pd.Index(documents["id"].to_pandas())
    true = scheme.encode(codes)
    for level, own in decided.groupby("level"):
        gold = scheme.at(level, true[ids.get_indexer(own.id)])
        right = look_up(gold, scheme.numbers(level, own.symbol.tolist())[:, None])[:, 0] > 0
        hits += right[np.diff(gold.indptr) > 0].tolist()
    return {
        "asked": precision,
        "achieved": float(np.mean(hits)) if hits else None,
        "share": len(decided) / len(documents),
        "by_level": {
            level: int((decided.level == level).sum()) / len(documents)
            for level in classifier.levels
        },
    }


def unfamiliar_share(predictions: pd.DataFrame) -> float:
    return float(predictions.groupby("id").unfamiliar.first().mean())


def routed(
    classifier: Classifier,
    predictions: pd.DataFrame,
    documents: pa.Table,
    table: Sequence[Path],
    precision: float,
) -> dict[str, Any]:
    """`routing`, if there is a `table` of teams."""
    if not table:
        return {}
    scheme = classifier.scheme
    routing = Routing.read(table, scheme, classifier.level)
    labels = predictions.groupby("level").symbol.transform(
        lambda s: scheme.numbers(s.name, list(s))
    )
    rows = pd.Index(documents["id"].to_pandas()).get_indexer(predictions.id)
    suggestions = pa.table(predictions.assign(row=rows, label=labels.astype(int)))
    routes = routing.route(suggestions, len(documents), precision)
    return {"routing": {"asked": precision} | routing.scored(routes, documents[scheme.system])}


def _weights(classifier: Classifier) -> dict[Level, dict[str, float]]:
    return {
        level: dict(
            zip(classifier.manifest["signals"], decision.ranker.weights_.tolist(), strict=True)
        )
        for level, decision in classifier.judge.decisions.items()
        if isinstance(decision.ranker, GridRanker)
    }
