"""The features and models from which the CPC paper predicts a patent's number of labels."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack

from patent_pipelines.features.batch import Batch
from patent_pipelines.scheme.symbols import Level

CITED_STATISTICS = ["mean", "median", "min", "max", "std"]


def count_numbers(batch: Batch, level: Level) -> np.ndarray:
    """(documents, 7): claims, inventors, and `CITED_STATISTICS` of the cited patents' label counts.

    NaN stands for what a document lacks.
    """
    sizes = np.diff(batch.scheme.at(level, batch.cited_labels).indptr)
    links = batch.cites.tocoo()
    cited = pd.Series(sizes[links.col], links.row, float)
    statistics = cited[cited > 0].groupby(level=0).agg(CITED_STATISTICS).fillna(0)
    return np.hstack([batch.numbers, statistics.reindex(range(len(batch))).to_numpy(float)])


def count_features(batch: Batch, level: Level, scale: np.ndarray) -> csr_array:
    """The n-grams, then the numbers standardised by `scale` (mean and deviation).

    A missing number takes the training mean, and one that never varied in training is ignored.
    """
    mean, deviation = scale
    numbers = (count_numbers(batch, level) - mean) / np.where(deviation > 0, deviation, np.inf)
    return hstack([batch.ngrams, csr_array(np.nan_to_num(numbers).astype(np.float32))], "csr")


def fit_linear(features: csr_array, answers: np.ndarray) -> np.ndarray:
    """Weights, intercept last: logistic for true-or-false `answers`, else least squares.

    Both have a unit L2 penalty, since there are more n-grams than documents.
    """
    from sklearn.linear_model import LogisticRegression, Ridge

    binary = answers.dtype == bool
    if len(np.unique(answers)) < 2:
        constant = answers.sum() / max(len(answers), 1) - 0.5 * binary
        return np.append(np.zeros(features.shape[1]), constant).astype(np.float32)
    model = (
        LogisticRegression(solver="newton-cg", tol=1e-3)
        if binary
        else Ridge(solver="lsqr", tol=1e-3)
    )
    model.fit(features, answers)
    return np.append(model.coef_, model.intercept_).astype(np.float32)


def margin(features: csr_array, weights: np.ndarray) -> np.ndarray:
    return features @ weights[:-1] + weights[-1]
