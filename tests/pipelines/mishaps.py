"""`python mishaps.py SEED TIMES SPREAD ARGUMENTS…` makes `kedro run` fail at random points.

In turn, it is killed and its disk fills up, at one of its first SPREAD changes to a file. After
each, a line of JSON gives the exit code, what was printed, and the version of each saved model.
"""

import json
import os
import random
import resource
import signal
import sys
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

from kedro.framework.startup import bootstrap_project

import patent_pipelines.hooks.tracking  # noqa: F401  Each attempt is a fork, and so starts at once.
from patent_pipelines import Classifier
from patent_pipelines.cli import cli


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY))


def attempt(mishap, changes, arguments):
    def count(event, details):
        nonlocal changes
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in ("os.rename", "os.remove")) and (changes := changes - 1) == 0:
            mishap()

    sys.addaudithook(count)
    with redirect_stderr(errors := StringIO()):
        try:
            cli.main(["run", *arguments])
        except SystemExit as ended:
            return {"code": ended.code, "errors": errors.getvalue()}


def versions():
    folders = {
        path.name.split(".")[path.name[0] == "."] for path in Path("data/06_models").glob("*")
    }
    return {"models": [Classifier.load(f"data/06_models/{name}").fingerprint for name in folders]}


def forked(job, *arguments):
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            os.write(writing, json.dumps(job(*arguments)).encode())
        except BaseException as error:
            os.write(writing, json.dumps({"crash": repr(error)}).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as stream:
        found = json.loads(stream.read() or '{"code": "killed"}')
    os.waitpid(child, 0)
    return found


if __name__ == "__main__":
    seed, times, spread = map(int, sys.argv[1:4])
    draw = random.Random(seed)
    bootstrap_project(Path.cwd())
    for number in range(times):
        mishap = (kill, fill_disk)[number % 2]
        found = forked(attempt, mishap, draw.randint(1, spread), sys.argv[4:])
        print(json.dumps(found | forked(versions)), flush=True)
