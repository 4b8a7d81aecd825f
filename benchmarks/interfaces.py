"""Time the command line, the server, Python and the pipeline `predict` with one model.

python -m benchmarks.interfaces MODEL CORPUS.parquet, whose titles and abstracts it classifies.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import requests

from patent_pipelines import Classifier

COMMAND = Path(sys.executable).with_name("patent-pipelines")
ROWS, REQUESTS = 10_000, 200


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def command(*arguments):
    return seconds(lambda: subprocess.run([COMMAND, *arguments], check=True, capture_output=True))


def request_times(model, abstracts):
    """Of single documents, and then of all in one request."""
    serve = [COMMAND, "serve", "--model", model, "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            url, client = f"{server.stdout.readline().split()[1]}classify", requests.Session()
            client.trust_env = False
            documents = [{"abstract": text} for text in abstracts]
            bodies = [
                {"documents": own} for own in [*([d] for d in documents[:REQUESTS]), documents]
            ]
            return [
                seconds(lambda b=b: client.post(url, json=b).raise_for_status()) for b in bodies
            ]
        finally:
            server.terminate()


def python_times(model, table):
    classifier, rows = Classifier.load(model), [table[n : n + 1] for n in range(REQUESTS)]
    single = statistics.median(seconds(lambda row=row: classifier.predict(row)) for row in rows)
    return single, seconds(lambda: classifier.predict(table))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("corpus")
    model, corpus = vars(parser.parse_args()).values()
    table = pd.read_parquet(corpus, columns=["title", "abstract"]).dropna()
    text = ["classify", "--model", model, "--text", table.abstract.iloc[0]]
    print(f"--help: {statistics.median(command('--help') for _ in range(3)):.2f} s")
    print(f"--text: {statistics.median(command(*text) for _ in range(3)):.2f} s")
    *times, batch = request_times(model, table.abstract[:1000])
    times.sort()
    print(f"request of 1,000: {batch:.1f} s")
    print(f"request: median {1000 * times[100]:.0f} ms, 95th percentile {1000 * times[190]:.0f} ms")
    table = table.sample(ROWS, replace=len(table) < ROWS, random_state=0, ignore_index=True)
    single, many = python_times(model, table)
    print(f"Python: one row {1000 * single:.0f} ms, {ROWS:,} rows {many:.1f} s")
    with TemporaryDirectory() as folder:
        table.to_csv(f"{folder}/in.csv")
        paths = f"model={Path(model).resolve()},input={folder}/in.csv,data_dir={folder}/data"
        taken = command("run", "--pipeline", "predict", "--params", paths)
        print(f"{ROWS:,} rows by predict: {taken:.1f} s")
        for kind in ("csv", "xlsx"):
            taken = command(
                "classify", f"{folder}/in.csv", "--model", model, "-o", f"{folder}/out.{kind}"
            )
            print(f"{ROWS:,} rows to {kind}: {taken:.1f} s")


if __name__ == "__main__":
    main()
