"""The CPC paper's best variant in plain scikit-learn, for documents without citations."""

import numpy as np
from joblib import Parallel, delayed
from scipy.special import log_expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer


def classify(training, tune, test_texts, threads):
    """`training` is texts and lists of subclasses, and `tune` marks those that choose the weights.

    Returns, for each test text, its first subclass and those that are selected.
    """
    texts, codes = (np.array(column, object) for column in training)
    subclasses, (leaf, path), company = _scores(texts[~tune], codes[~tune], texts[tune], threads)
    true = np.array([np.isin(subclasses, own) for own in codes[tune]])

    def micro_f1(share):
        selected = _select(share * leaf + (1 - share) * path, company)
        return f1_score(true.ravel(), selected.ravel())

    share = max(np.linspace(0, 1, 11), key=micro_f1)
    subclasses, (leaf, path), company = _scores(texts, codes, test_texts, threads)
    scores = share * leaf + (1 - share) * path
    return subclasses[scores.argmax(axis=1)], [subclasses[row] for row in _select(scores, company)]


def _scores(texts, codes, new_texts, threads):
    vectoriser = TfidfVectorizer(ngram_range=(1, 2), stop_words="english", min_df=10)
    features, new = vectoriser.fit_transform(texts), vectoriser.transform(new_texts)
    nodes = MultiLabelBinarizer()
    members = nodes.fit_transform({code[:n] for code in own for n in (1, 3, 4)} for own in codes)
    models = Parallel(threads, prefer="threads")(
        delayed(_regression)(features, column, seed) for seed, column in enumerate(members.T)
    )
    weights = np.vstack([model.coef_ for model in models])
    logs = log_expit(new @ weights.T + np.hstack([model.intercept_ for model in models]))
    column = {node: number for number, node in enumerate(nodes.classes_)}
    subclasses = np.array([node for node in column if len(node) == 4])
    paths = np.array([[column[code[:n]] for code in subclasses] for n in (1, 3, 4)])
    labels = members[:, paths[-1]]
    company = labels.sum(axis=1) @ labels / labels.sum(axis=0)
    return subclasses, np.exp([logs[:, paths[-1]], logs[:, paths].mean(axis=1)]), company


def _regression(features, members, seed):
    positives, others = np.flatnonzero(members), np.flatnonzero(members == 0)
    negatives = np.random.default_rng(seed).permutation(others)[: len(positives)]
    rows = np.concatenate([positives, negatives])
    return LogisticRegression(solver="liblinear").fit(features[rows], members[rows])


def _select(scores, company):
    order, ranks = np.argsort(-scores, axis=1), np.arange(1, scores.shape[1] + 1)
    drops = -np.diff(np.take_along_axis(scores, order, 1))
    kept = (ranks <= drops.argmax(axis=1)[:, None] + 1) & (ranks <= company[order])
    selected = np.zeros(scores.shape, bool)
    np.put_along_axis(selected, order, kept, 1)
    return selected
