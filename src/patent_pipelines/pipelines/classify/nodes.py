from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from patent_pipelines.cache import NO_CACHE, Cache
from patent_pipelines.classifier import Classifier
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import TRAINING, Split, Target
from patent_pipelines.evaluation.evaluate import evaluate
from patent_pipelines.evaluation.report import Report
from patent_pipelines.features.excerpts import Excerpter, ExtractionOptions
from patent_pipelines.features.extracts import Extracts
from patent_pipelines.features.training import TrainingSet, write_training_set
from patent_pipelines.release import release
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scorers.panel import KINDS, TrainedScorers
from patent_pipelines.sources.files import GivenFiles
from patent_pipelines.text.analyser import NgramOptions
from patent_pipelines.translation.documents import Translations


def extract(
    corpus: Corpus, translations: Translations, target: Target, options: ExtractionOptions
) -> Callable[[Path], object]:
    corpus, split = translations.joined(corpus)
    excerpter = Excerpter(fields=target.fields, options=options)
    return partial(Extracts.write, excerpter, corpus, split, split.rows(*TRAINING))


def featurise(
    corpus: Corpus,
    split: Split,
    scheme: Scheme,
    target: Target,
    options: NgramOptions,
    citations: bool,
    translations: Translations | None = None,
    extracts: Extracts | None = None,
) -> Callable[[Path], None]:
    corpus, split = translations.joined(corpus) if translations else (corpus, split)
    return partial(write_training_set, corpus, split, scheme, target, options, citations, extracts)


def scorer_training(kind: str) -> Callable[..., Callable[[Path], None]]:
    def train(
        features: TrainingSet, options: Any, seed: int, cache: Cache = NO_CACHE
    ) -> Callable[[Path], None]:
        return partial(TrainedScorers.write, kind, features, options, seed, cache)

    train.__annotations__["options"] = KINDS[kind][1]  # Kedro builds parameters by annotation.
    return train


def save(
    tested: Classifier,
    corpus: Corpus,
    split: Split,
    refit: bool,
    cache: Cache,
    translations: Translations | None = None,
) -> Callable[[Path], None]:
    corpus, split = translations.joined(corpus) if translations else (corpus, split)
    return partial(release, tested, corpus, split, refit, cache)


def report(
    predictions: pa.Table,
    classifier: Classifier,
    corpus: Corpus,
    split: Split,
    routing: GivenFiles,
    translations: Translations | None = None,
) -> Report:
    return Report.of_classifier(
        evaluate(predictions, classifier, corpus, split, translations, routing.paths)
    )
