import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from patent_pipelines import Classifier
from patent_pipelines.parallel import WORKERS_VARIABLE
from tests.builders import scheme_file
from tests.conftest import Project

KEDRO = [sys.executable, "-m", "kedro", "run"]
WATCHFUL_KEDRO = """
import os, sys
def watch(event, details):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        print("NETWORK", event, details, file=sys.__stderr__, flush=True)
        os._exit(9)
sys.addaudithook(watch)
from kedro.framework.cli import main
main()
"""


def results(project):
    """Every table and figure that a run ends in, and the digests of its models' files."""
    patterns = ["06_models/*/checksums.json", "07_model_output/*/*.parquet", "08_*/*/metrics.json"]
    paths = [path for pattern in patterns for path in project.data.glob(pattern)]
    assert paths
    return {path.relative_to(project.data).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def given(tmp_path, demo_documents, french_documents, encoder, model):
    """By pipeline, parameters for a quick run."""
    demo_documents[:200].to_parquet(english := tmp_path / "english.parquet")
    french_documents[:150].to_parquet(french := tmp_path / "french.parquet")
    tiny = f"source={french},fields=abstract,lightxml.encoders={encoder},lightxml.epochs=2"
    return {
        "ingest": f"source={english}",
        "cpc_sparse": f"source={english},split.folds=1",
        "cpc_study": f"source={english},study.repeats=3,ngrams.min_df=2",
        "ipc_subgroup": f"{tiny},split.folds=0,lightxml.fine_tune=true",
        "ipc_study": f"{tiny},lightxml.fine_tune=false,study.sao=false",
        "predict": f"input={english},model={model}",
    }


@pytest.mark.parametrize(
    ("pipeline", "times", "spread"),
    [
        ("cpc_sparse", 10, 150),
        ("ipc_subgroup", 4, 300),
        ("cpc_study", 4, 120),
        ("ipc_study", 2, 200),
        ("ingest", 4, 20),
        ("predict", 2, 6),
    ],
)
def test_kills_and_full_disks_lose_nothing(project, given, model, pipeline, times, spread):
    arguments = ["--pipeline", pipeline, "--params", given[pipeline]]
    clean = Project.create(project.folder.with_name("clean"))
    shutil.copytree(project.data / "mlflow", clean.data / "mlflow")
    clean.run(*arguments)
    versions = [Classifier.load(folder).fingerprint for folder in clean.data.glob("06_*/[!.]*")]
    if versions:
        earlier = shutil.copytree(model, project.data / "06_models" / pipeline)
        versions.append(Classifier.load(earlier).fingerprint)

    script = [sys.executable, Path(__file__).with_name("mishaps.py"), "0", str(times), str(spread)]
    lines = subprocess.check_output([*script, *arguments], cwd=project.folder).splitlines()
    attempts = list(map(json.loads, lines))
    assert {"killed", 1} <= {each.get("code") for each in attempts}, attempts
    for each in attempts:
        assert "crash" not in each
        assert len(each["models"]) == bool(versions) and set(each["models"]) <= set(versions)
        assert each["code"] != 1 or re.fullmatch("Error: The disk .*\n", each["errors"])

    project.run(*arguments)
    assert results(project) == results(clean)
    assert not [path for path in project.data.rglob(".*") if path.is_dir()]
    registered = project.client().search_model_versions()
    assert [each.tags["version"] for each in registered] == versions[:1]


def test_two_first_runs_at_once_take_turns(tmp_path, given):
    project = Project.create(tmp_path / "project")
    commands = [[*KEDRO, "--params", f"{given['cpc_sparse']},seed={seed}"] for seed in (1, 2)]
    runs = [subprocess.Popen(each, cwd=project.folder, stdout=subprocess.PIPE) for each in commands]
    assert b"Waiting for another run" in b"".join(run.communicate()[0] for run in runs)
    assert [run.info.status for run in project.runs()] == ["FINISHED"] * 2
    saved = Classifier.load(project.data / "06_models" / "cpc_sparse")
    assert saved.manifest["version"] == project.metrics()["model"]["version"]


@pytest.mark.parametrize("pipeline", ["cpc_sparse", "ipc_subgroup"])
def test_any_number_of_cores_gives_the_same_bytes_without_a_network(
    project, given, encoder, tmp_path, pipeline
):
    """The encoder is known by a hub's name, and lies in the hub's cache."""
    cached = tmp_path / "hub" / "models--office--encoder"
    shutil.copytree(encoder, cached / "snapshots" / ("0" * 40))
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text("0" * 40)
    params, found = given[pipeline].replace(encoder, "office/encoder"), []
    for cores in "13":
        threads = dict.fromkeys(
            [WORKERS_VARIABLE, "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], cores
        )
        command = [sys.executable, "-c", WATCHFUL_KEDRO, "run", "--pipeline", pipeline]
        environment = os.environ | threads | {"HF_HUB_CACHE": str(cached.parent)}
        subprocess.run(
            [*command, "--params", params], cwd=project.folder, env=environment, check=True
        )
        found.append(results(project))
        for folder in [*project.data.glob("0[2-8]_*"), project.data / "cache"]:
            shutil.rmtree(folder)
    assert found[0] == found[1]


def test_an_edit_that_keeps_a_files_size_and_time_is_noticed(project, demo_documents):
    """Also by `predict`, whose model keeps its folder and its number of labels."""
    source, folder = project.folder / "patents.csv", project.folder
    documents = demo_documents[:60].assign(cpc=demo_documents.cpc[:60].str.join(";"))
    documents[["id", "title", "cpc"]].to_csv(source, index=False)
    groups = demo_documents.cpc.explode().str.replace(r"/\d+", "/00", regex=True)

    def predicted(title):
        schemes = scheme_file(folder, dict.fromkeys(groups, title))
        project.run(source=source, schemes=schemes, level="group")
        project.run("--pipeline", "predict", input=folder / "new.csv")
        return project.predictions("predict")

    pd.DataFrame({"title": ["Plough share"]}).to_csv(folder / "new.csv")
    assert "Ploughs" in set(predicted("Ploughs").title)
    assert "PLOUGHS" in set(predicted("PLOUGHS").title)
    before = source.stat()
    source.write_text(source.read_text().replace("H01M", "H01X"))
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    project.run(source=source, level="group")
    assert "H01X" in set(project.predictions().symbol) - {"H01M"}
