"""The peers' side of `benchmarks.peers`. It runs in their environment and prints JSON."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from scipy.sparse import csr_matrix, load_npz

from benchmarks.timing import (
    ENCODER,
    MAX_LENGTH,
    K,
    best_of,
    texts_of,
    time_encoder,
    time_paper,
    time_predictions,
)


def pecos(folder, threads):
    """XR-Linear at its defaults, clustering included."""
    from pecos.xmc import Indexer, LabelEmbeddingFactory
    from pecos.xmc.xlinear.model import XLinearModel

    train, targets, test, gold = _matrices(folder)

    def fit():
        embeddings = LabelEmbeddingFactory.create(targets, train, method="pifa", threads=threads)
        clusters = Indexer.gen(embeddings, indexer_type="hierarchicalkmeans", threads=threads)
        return XLinearModel.train(train, targets, C=clusters, threads=threads)

    seconds, model = best_of(fit)
    # Only a model loaded for prediction uses PECOS's fast layout.
    model.save(str(folder / "pecos"))
    model = XLinearModel.load(str(folder / "pecos"), is_predict_only=True)

    def predict(rows):
        found = model.predict(rows, only_topk=K, threads=min(threads, rows.shape[0]))
        order = np.argsort(-found.data.reshape(-1, K), axis=1)
        return np.take_along_axis(found.indices.reshape(-1, K), order, 1)

    return {"train": seconds, **time_predictions(predict, test, gold)}


def omikuji(folder, threads):
    """One tree rather than its default three, through its C interface, without file reading."""
    from omikuji import Model, _ThreadPoolHandle, ffi, lib
    from sklearn.datasets import dump_svmlight_file

    train, targets, test, gold = _matrices(folder)
    with (folder / "train.txt").open("wb") as stream:
        stream.write(f"{train.shape[0]} {train.shape[1]} {targets.shape[1]}\n".encode())
        dump_svmlight_file(train, targets, stream, multilabel=True)
    pool, settings = _ThreadPoolHandle(threads), Model.default_hyper_param()
    settings.n_trees = 1
    data = lib.load_omikuji_data_set(str(folder / "train.txt").encode(), pool.ptr)
    start = time.perf_counter()
    model = lib.train_omikuji_model(data, settings, pool.ptr)
    seconds = time.perf_counter() - start
    lib.densify_omikuji_model(model, 0.1, pool.ptr)

    def predict(rows):
        labels = np.zeros((rows.shape[0], K), np.uint32)

        def one(row):
            span = slice(*rows.indptr[row : row + 2])
            features = ffi.from_buffer("uint32_t[]", rows.indices[span])
            values, found = (
                ffi.from_buffer("float[]", rows.data[span]),
                ffi.from_buffer("uint32_t[]", labels[row]),
            )
            scores = ffi.new("float[]", K)
            lib.omikuji_predict(
                model, 10, len(values), features, values, K, found, scores, pool.ptr
            )

        list((map if len(labels) == 1 else callers.map)(one, range(len(labels))))
        return labels

    with ThreadPoolExecutor(threads) as callers:
        return {"train": seconds, **time_predictions(predict, test, gold)}


def tfidf_sklearn(folder, threads):
    """scikit-learn's vectoriser has no way to use a second thread."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = _texts(folder)
    vectoriser = TfidfVectorizer(
        ngram_range=(1, 2), stop_words="english", min_df=2, sublinear_tf=True, dtype=np.float32
    )
    seconds, matrix = best_of(lambda: vectoriser.fit_transform(texts))
    return {"seconds": seconds, "features": matrix.shape[1]}


def tfidf_pecos(folder, threads):
    """PECOS only splits at spaces: it has no case folding, stop words or stemming to pay for."""
    from pecos.utils.featurization.text.vectorizers import Tfidf

    texts = _texts(folder)
    settings = {"ngram_range": (1, 2), "min_df_cnt": 2, "sublinear_tf": True, "threads": threads}
    seconds, matrix = best_of(
        lambda: Tfidf.train(texts, dict(settings)).predict(texts, threads=threads)
    )
    return {"seconds": seconds, "features": matrix.shape[1]}


def paper(folder, threads):
    """On one thread or on all, whichever is faster."""
    from benchmarks.plain_paper import classify

    training, test = (pq.read_table(folder / f"{name}.parquet") for name in ("training", "test"))
    texts, new = (texts_of(table.select(["title", "abstract"])) for table in (training, test))
    codes = training["cpc"].to_pylist()
    job = partial(classify, (texts, codes), training["tune"].to_numpy(), new)
    results = [time_paper(partial(job, count), test["cpc"].to_pylist()) for count in {1, threads}]
    return min(results, key=lambda result: result["seconds"])


def encode(folder, threads):
    """At its defaults, but reading as many tokens as ours."""
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(threads)
    model = SentenceTransformer(ENCODER, device="cpu")
    model.max_seq_length = MAX_LENGTH
    job = partial(model.encode, normalize_embeddings=True)
    return time_encoder(job, pq.read_table(folder / "test.parquet"), folder / "theirs.npy")


def _matrices(folder):
    names = "train", "targets", "test", "gold"
    return [csr_matrix(load_npz(folder / f"{name}.npz")).sorted_indices() for name in names]


def _texts(folder):
    return texts_of(pq.read_table(folder / "texts.parquet"))


if __name__ == "__main__":
    job, folder, threads = sys.argv[1:]
    jobs = {f.__name__: f for f in (pecos, omikuji, tfidf_sklearn, tfidf_pecos, paper, encode)}
    print(json.dumps(jobs[job](Path(folder), int(threads))))
