"""Time whole runs on synthetic corpora of the papers' sizes, and of a tenth of them.

python -m benchmarks.scale FOLDER, which needs 40 GB. The corpora stay there for the next time.
The last line is a JSON object of minutes and of peak resident GB, mapped files included.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.large_corpora import CPC_PAPER, IPC_PAPER, write_corpus
from bootstrap import PROJECT
from patent_pipelines.storage import SUMMARY, read_json, write_json

CASES = {
    "cpc": (CPC_PAPER, "--pipeline cpc_sparse --params fields=title+abstract+claims+description"),
    "ipc": (
        IPC_PAPER,
        "--pipeline ipc_subgroup --params encoder.enabled=false,lightxml.enabled=false",
    ),
    "cpc_paper": (CPC_PAPER, "--pipeline cpc_sparse --env paper"),
    "cpc_study": (CPC_PAPER, "--pipeline cpc_study --env paper --params study.repeats=2"),
}


def measure(case, share, data, folder, keep):
    shape, arguments = CASES[case]
    source, results = folder / f"{shape.system}-{share:g}", folder / "results"
    if not (source / SUMMARY).exists():
        shutil.rmtree(source, ignore_errors=True)
        # In a process of its own, since a child's peak memory starts at its parent's.
        if not (child := os.fork()):
            write_json(source / SUMMARY, write_corpus(shape, share, data, source))
            os._exit(0)
        os.waitpid(child, 0)
    print(f"\n{case}, synthetic: {read_json(source / SUMMARY)}", flush=True)
    shutil.rmtree(results, ignore_errors=True)
    paths = f"source={source},schemes={data / 'schemes'},data_dir={results}"
    command = [sys.executable, "-m", "kedro", "run", *arguments.split(), "--params", paths]
    began = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=PROJECT).pid, 0)
    minutes = (time.perf_counter() - began) / 60
    if status:
        sys.exit(f"{case} failed.")
    (report,) = results.glob("08_reporting/*/metrics.json")
    features = read_json(report).get("model", {}).get("ngrams")
    if not keep:
        shutil.rmtree(results)
    gigabytes = usage.ru_maxrss * 1024 / 1e9
    return {"minutes": round(minutes, 2), "gb": round(gigabytes, 2), "features": features}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    default = PROJECT.parent / "shared" / "data"
    parser.add_argument("--data", type=Path, default=default, help="with corpora/ and schemes/")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=["cpc", "ipc"])
    parser.add_argument("--shares", nargs="+", type=float, default=[0.1, 1])
    parser.add_argument("--keep", action="store_true", help="leave the last run in FOLDER/results")
    given = parser.parse_args()
    places = given.data.resolve(), given.folder.resolve()
    found = {
        f"{case} x {share:g}": measure(case, share, *places, given.keep)
        for case in given.cases
        for share in given.shares
    }
    print(json.dumps(found))


if __name__ == "__main__":
    main()
