"""The one way in which both sides are timed. It runs in either environment."""

import time

import numpy as np

K = 5
SINGLES = 200
ENCODER, MAX_LENGTH = "ibm-granite/granite-embedding-30m-english", 128


def best_of(job, repeats=5, patience=20.0):
    """The least seconds and the last result. Repeating stops once `patience` seconds are spent."""
    seconds = []
    while len(seconds) < repeats and sum(seconds) < patience:
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def time_predictions(predict, test, gold):
    """`predict` maps a CSR matrix to its (documents, K) best labels."""
    batch, ranked = best_of(lambda: predict(test))
    rows = [test[[row]] for row in range(min(SINGLES, test.shape[0]))]
    singles, _ = best_of(lambda: [predict(row) for row in rows])
    true = np.split(gold.indices, gold.indptr[1:-1])
    hits = np.array([np.isin(labels, right) for labels, right in zip(ranked, true, strict=True)])
    return {
        "batch": batch,
        "single": singles / len(rows),
        "p_at_1": float(hits[:, 0].mean()),
        "p_at_5": float(hits.mean()),
    }


def time_paper(classify, codes):
    """`classify` gives each document's first subclass and its selected ones."""
    seconds, (firsts, selected) = best_of(classify)
    true = subclasses(codes)
    hits = sum(len(own & set(chosen)) for own, chosen in zip(true, selected, strict=True))
    return {
        "seconds": seconds,
        "p_at_1": float(np.mean([first in own for first, own in zip(firsts, true, strict=True)])),
        "micro_f1": 2 * hits / sum(map(len, [*true, *selected])),
    }


def time_encoder(encode, documents, file):
    """Accuracy is how often a text shares a subclass with its ten nearest others."""
    texts = texts_of(documents.select(["title", "abstract"]))
    seconds, vectors = best_of(lambda: encode(texts))
    np.save(file, vectors := vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    true = subclasses(documents["ipc"].to_pylist())
    nearest = np.argsort(2 * np.eye(len(texts)) - vectors @ vectors.T, axis=1)[:, :10]
    shared = [bool(true[row] & true[other]) for row, own in enumerate(nearest) for other in own]
    return {"seconds": seconds, "neighbours_right": float(np.mean(shared))}


def subclasses(codes):
    return [{code[:4] for code in own} for own in codes]


def texts_of(table):
    return [" ".join(filter(None, row.values())) for row in table.to_pylist()]
