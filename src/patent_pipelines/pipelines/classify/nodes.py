from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from patent_pipelines.classifier import Classifier
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import Split, SplitOptions, Target, candidates, divide
from patent_pipelines.evaluation.evaluate import evaluate
from patent_pipelines.evaluation.report import Report
from patent_pipelines.features.training import TrainingSet, write_training_set
from patent_pipelines.ranking.decision import RankingOptions
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scorers.panel import KINDS, TrainedScorers
from patent_pipelines.sources.files import SchemeFiles
from patent_pipelines.sources.schemes import scheme_for
from patent_pipelines.text.analyser import NgramOptions


def split_corpus(
    corpus: Corpus, target: Target, options: SplitOptions, test_from: date | None, seed: int
) -> Split:
    return divide(candidates(corpus, target), options, test_from, seed)


def build_scheme(files: SchemeFiles, corpus: Corpus, split: Split, target: Target) -> Scheme:
    """The labels: the published scheme and every known code, but none that only test shows."""
    return scheme_for(files, corpus, target.system, split.kin_of("test"))


def featurise(
    corpus: Corpus,
    split: Split,
    scheme: Scheme,
    target: Target,
    options: NgramOptions,
    citations: bool,
) -> Callable[[Path], None]:
    return partial(write_training_set, corpus, split, scheme, target, options, citations)


def scorer_training(kind: str) -> Callable[..., TrainedScorers]:
    def train(features: TrainingSet, options: Any, candidates: int, seed: int) -> TrainedScorers:
        return TrainedScorers.train(kind, features, options, candidates, seed)

    train.__annotations__["options"] = KINDS[kind][1]  # Kedro builds parameters by annotation.
    return train


def learn_ranking(
    features: TrainingSet, options: RankingOptions, *scorers: TrainedScorers
) -> Classifier:
    return Classifier.assemble(features, scorers, options)


def report(predictions: pa.Table, classifier: Classifier, corpus: Corpus, split: Split) -> Report:
    return Report.of_classifier(evaluate(predictions, classifier, corpus, split))
