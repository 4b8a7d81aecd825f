"""Time our parts beside PECOS, Omikuji, scikit-learn and sentence-transformers.

Each side gets the same data and threads, one after another. The last line is a JSON object of
speed ratios: above 1, ours is faster. Each is the worst of its cases, against the faster peer.
"""

import argparse
import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.sparse import save_npz

from benchmarks.own_jobs import paper, sentence_encoder, tfidf
from benchmarks.timing import (
    ENCODER,
    MAX_LENGTH,
    K,
    best_of,
    subclasses,
    time_encoder,
    time_paper,
    time_predictions,
)
from bootstrap import PROJECT, prepare
from patent_pipelines.corpus.schema import TEXT_FIELDS, conform
from patent_pipelines.linear.tree import LabelTree, TreeOptions
from patent_pipelines.parallel import job_random, workers
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.text.analyser import Analyser, NgramOptions

TREE_CASES = {"us_medical_ipc": "ipc", "us_cpc_2018": "cpc"}
TEXT_CASE, PAPER_CASE, ENCODER_CASE = "us_fulltext", "us_cpc_2018", "us_ipc"
ENCODED = 1000


def read_parts(corpus):
    documents = conform(pq.read_table(corpus))
    return documents, *(documents.filter(pc.field("split") == part) for part in ("train", "test"))


def compare_tfidf(corpus, peer, folder):
    documents = conform(pq.read_table(corpus))
    pq.write_table(documents.select(TEXT_FIELDS), folder / "texts.parquet")
    analyser = Analyser.of(TEXT_FIELDS, NgramOptions())
    seconds, (matrix,) = best_of(lambda: tfidf(analyser, documents), repeats=5)
    results = {"ours": {"seconds": seconds, "features": matrix.shape[1]}}
    results |= {name: peer(name) for name in ("tfidf_sklearn", "tfidf_pecos")}
    print(f"\n{corpus.stem}: {documents.nbytes / 1e6:.0f} MB of text to tf-idf")
    for name, result in results.items():
        print(f"  {name:14} {result['seconds']:7.2f} s {result['features']:10,} features")
    return {name: result["seconds"] / seconds for name, result in results.items() if name != "ours"}


def compare_trees(corpus, system, sixth, peer, folder):
    documents, *parts = read_parts(corpus)
    if sixth:
        held = job_random(0).integers(1, 7, len(parts[0])) == sixth
        parts = parts[0].filter(~held), parts[0].filter(held)
    train, test = tfidf(Analyser.of(["title", "abstract", "claims"], NgramOptions()), *parts)
    scheme = Scheme.empty(system).including(documents[system])
    targets, gold = (scheme.at("subgroup", scheme.encode(part[system])) for part in parts)
    # Labels seen in training come first. The others stay in `gold`, as misses.
    unseen = targets.sum(axis=0) == 0
    targets, gold = targets[:, np.flatnonzero(~unseen)], gold[:, np.argsort(unseen, kind="stable")]
    for name, matrix in {"train": train, "targets": targets, "test": test, "gold": gold}.items():
        save_npz(folder / f"{name}.npz", matrix, compressed=False)

    options = TreeOptions()
    seconds, tree = best_of(lambda: LabelTree.fit(train, targets, options, seed=0))
    predictions = time_predictions(lambda rows: tree.top(rows, K, options.beam).labels, test, gold)
    ours, peers = (
        {"train": seconds, **predictions},
        {name: peer(name) for name in ("pecos", "omikuji")},
    )
    print(f"\n{corpus.stem}: {train.shape[0]:,} documents, {targets.shape[1]:,} subgroups")
    print(f"  {'':8} {'train, s':>9} {'batch, s':>9} {'one, ms':>8} {'P@1':>5} {'P@5':>5}")
    for name, row in {"ours": ours, **peers}.items():
        times = f"{row['train']:9.2f} {row['batch']:9.3f} {1000 * row['single']:8.2f}"
        print(f"  {name:8} {times} {100 * row['p_at_1']:5.1f} {100 * row['p_at_5']:5.1f}")
    ratio = {
        job: min(row[job] for row in peers.values()) / ours[job]
        for job in ("train", "batch", "single")
    }
    return {"train": ratio["train"], "predict": min(ratio["batch"], ratio["single"])}


def compare_paper(corpus, peer, folder):
    _, training, test = read_parts(corpus)
    codes = [sorted(own) for own in subclasses(training["cpc"].to_pylist())]
    training = training.drop_columns("cpc").append_column("cpc", [codes])
    tune = job_random(0).random(len(training)) < 0.3
    pq.write_table(training.append_column("tune", [tune]), folder / "training.parquet")
    pq.write_table(test, folder / "test.parquet")
    ours = time_paper(lambda: paper(training, tune, test), test["cpc"].to_pylist())
    print(f"\n{corpus.stem}: the CPC paper's method, from text to {len(test):,} predictions")
    return {"paper": shown({"ours": ours, "scikit-learn": peer("paper")})}


def compare_encoders(corpus, peer, folder):
    documents = read_parts(corpus)[1][:ENCODED]
    pq.write_table(documents, folder / "test.parquet")
    ours = time_encoder(sentence_encoder(ENCODER, MAX_LENGTH), documents, folder / "ours.npy")
    theirs = peer("encode")
    cosines = np.einsum("ij,ij->i", *(np.load(folder / f"{n}.npy") for n in ("ours", "theirs")))
    print(f"\n{corpus.stem}: {len(documents):,} texts, mean cosine {cosines.mean():.4f} to theirs")
    return {"encode": shown({"ours": ours, "sentence-transformers": theirs})}


def shown(results):
    """Print two sides' figures, and return how many times as fast the first is."""
    for name, figures in results.items():
        print(f"  {name:22}", *(f"{key} {value:.3f}" for key, value in figures.items()))
    ours, theirs = results.values()
    return theirs["seconds"] / ours["seconds"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    default = PROJECT.parent / "shared" / "data" / "corpora"
    parser.add_argument("--corpora", type=Path, default=default, help="the folder of the corpora")
    jobs = ["tfidf", "trees", "paper", "encode"]
    parser.add_argument("--only", nargs="+", choices=jobs, default=jobs)
    parser.add_argument(
        "--sixth", type=int, choices=range(1, 7), help="test the trees on this part of training"
    )
    corpora, jobs, sixth = vars(parser.parse_args()).values()
    paths = {name: corpora / f"{name}.parquet" for name in [TEXT_CASE, ENCODER_CASE, *TREE_CASES]}
    if missing := [str(path) for path in paths.values() if not path.exists()]:
        sys.exit(f"Missing: {', '.join(missing)}. Give their folder with --corpora.")
    requirements = PROJECT / "benchmarks" / "peer-requirements.txt"
    python = prepare(PROJECT / ".venv-peers", ["-r", str(requirements)], [requirements]) / "python"

    with TemporaryDirectory() as scratch:

        def peer(job):
            command = [python, "-m", "benchmarks.peer_jobs", job, scratch, str(workers())]
            done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
            if done.returncode:
                sys.exit(f"{job} failed:\n{done.stderr[-2000:]}")
            return json.loads(done.stdout.splitlines()[-1])

        print(f"{workers()} threads. Each time is the best of a few runs, without compilation.")
        cases = [
            ("tfidf", partial(compare_tfidf, paths[TEXT_CASE])),
            *(("trees", partial(compare_trees, paths[n], s, sixth)) for n, s in TREE_CASES.items()),
            ("paper", partial(compare_paper, paths[PAPER_CASE])),
            ("encode", partial(compare_encoders, paths[ENCODER_CASE])),
        ]
        ratios = {}
        for compare in (compare for job, compare in cases if job in jobs):
            found = compare(peer, Path(scratch))
            ratios |= {key: min(ratio, ratios.get(key, ratio)) for key, ratio in found.items()}
    print(json.dumps({job: round(ratio, 2) for job, ratio in ratios.items()}))


if __name__ == "__main__":
    main()
