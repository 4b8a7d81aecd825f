"""Time the featuriser and the label tree beside PECOS, Omikuji and scikit-learn.

Each side gets the same data and threads, one after another. The last line is a JSON object of
speed ratios: above 1, ours is faster. Each is the worst of its cases, against the faster peer.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.sparse import save_npz, vstack

from benchmarks.timing import K, best_of, time_predictions
from bootstrap import PROJECT, prepare
from patent_pipelines.corpus.corpus import BATCH_BYTES
from patent_pipelines.corpus.schema import TEXT_FIELDS, conform
from patent_pipelines.linear.tree import LabelTree, TreeOptions
from patent_pipelines.parallel import run_jobs, spans, workers
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.text.analyser import Analyser, NgramOptions
from patent_pipelines.text.tfidf import Vocabulary

TREE_CASES = {"us_medical_ipc": "ipc", "us_cpc_2018": "cpc"}
TEXT_CASE = "us_fulltext"


def count(documents, analyser):
    rows = len(documents) * BATCH_BYTES // documents.nbytes + 1
    shards = run_jobs(lambda span: analyser.count(documents[span]), spans(len(documents), rows))
    return [(shard, np.arange(len(shard))) for shard in shards]


def tfidf(analyser, training, *others):
    selections = [count(documents, analyser) for documents in (training, *others)]
    vocabulary = Vocabulary.fit(selections[0], analyser.options.min_df)
    return [vstack(list(vocabulary.weigh(selection, True)), "csr") for selection in selections]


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


def compare_trees(corpus, system, peer, folder):
    documents = conform(pq.read_table(corpus))
    parts = [documents.filter(pc.equal(documents["split"], part)) for part in ("train", "test")]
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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    default = PROJECT.parent / "shared" / "data" / "corpora"
    parser.add_argument("--corpora", type=Path, default=default, help="the folder of the corpora")
    corpora = parser.parse_args().corpora
    paths = {name: corpora / f"{name}.parquet" for name in [TEXT_CASE, *TREE_CASES]}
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

        print(
            f"{workers()} threads. Each time is the best of a few runs, so compilation is left out."
        )
        ratios = compare_tfidf(paths[TEXT_CASE], peer, Path(scratch))
        cases = [compare_trees(paths[n], s, peer, Path(scratch)) for n, s in TREE_CASES.items()]
    ratios |= {job: min(case[job] for case in cases) for job in cases[0]}
    print(json.dumps({job: round(ratio, 2) for job, ratio in ratios.items()}))


if __name__ == "__main__":
    main()
