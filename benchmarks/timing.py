"""The one way in which both sides are timed. It runs in either environment."""

import time

import numpy as np

K = 5
SINGLES = 200


def best_of(job, repeats=3, patience=15.0):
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
