import json
import subprocess
import sys

import nbformat
import pandas as pd
import pytest
import yaml
from nbclient import NotebookClient
from parse import parse

from patent_pipelines.parameters import BLOCKS, TRAINING, Settings
from patent_pipelines.pipeline_registry import register_pipelines
from patent_pipelines.pipelines.classify import nodes
from tests.builders import PROJECT, SHARED, needs_shared, patents


def rerun_nodes(project):
    metrics = project.runs()[0].data.metrics
    return {name.rpartition(".")[2] for name in metrics if name.startswith("seconds.")}


def test_the_demo_learns_and_says_everywhere_that_it_is_synthetic(demo):
    assert demo.metrics()["levels"]["subclass"]["p_at_1"] > 0.8
    assert demo.metrics()["synthetic"] and demo.predictions().synthetic.all()
    assert "Synthetic data." in demo.page()
    assert demo.runs()[0].data.tags["synthetic"] == "True"


def test_the_figures_follow_from_the_predictions(demo, demo_documents):
    rows = demo.predictions().query("level == 'subgroup'").merge(demo_documents[["id", "cpc"]])
    rows["hit"] = [symbol in codes for symbol, codes in zip(rows.symbol, rows.cpc, strict=True)]
    figures, true = (
        demo.metrics()["levels"]["subgroup"],
        rows.drop_duplicates("id").cpc.map(len).sum(),
    )
    assert rows.groupby("id").size().min() >= 5
    assert rows.groupby("id").probability.diff().max() <= 0
    assert figures["p_at_3"] == pytest.approx(rows[rows["rank"] <= 3].hit.mean())
    assert figures["micro_f1"] == pytest.approx(
        2 * rows[rows.selected].hit.sum() / (rows.selected.sum() + true)
    )


def test_mlflow_holds_the_whole_run(demo):
    (run,) = demo.runs()
    assert run.info.status == "FINISHED"
    assert run.data.params["target.level"] == "subgroup"
    assert run.data.params["tree.beam"] == "10"
    assert run.data.tags["data_fingerprint"] == demo.metrics()["corpus"]["fingerprint"]
    assert run.data.metrics["group.p_at_1"] == demo.metrics()["levels"]["group"]["p_at_1"]
    for node in register_pipelines()["cpc_sparse"].nodes:
        assert run.data.metrics[f"seconds.{node.name}"] > 0
        assert run.data.metrics[f"peak_memory_mb.{node.name}"] > 50
    kept = demo.client().list_artifacts(run.info.run_id, "cpc_sparse__report")
    assert "cpc_sparse__report/report.html" in [file.path for file in kept]


def test_the_real_command_is_quiet_records_its_commit_and_needs_no_torch(project):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["commit", "--allow-empty", "-m", "Start"], ["rev-parse", "HEAD"]):
        commit = subprocess.check_output([*git, *command], cwd=project.folder, text=True)
    command = [sys.executable, "-X", "importtime", "-m", "kedro", "run", "--pipeline", "cpc_sparse"]
    done = subprocess.run(command, cwd=project.folder, capture_output=True, text=True, check=True)
    assert "SYNTHETIC" in done.stdout and "P@1" in done.stdout
    assert "Warning" not in done.stdout + done.stderr
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numba" in imported and not imported & {"torch", "transformers"}
    assert commit.startswith(project.runs()[0].data.tags["mlflow.source.git.commit"])


def test_only_what_a_change_touches_runs_again(project, demo_documents):
    source = project.data / "01_raw" / "patents.parquet"
    demo_documents.to_parquet(source)
    project.run()
    assert "synthetic" not in project.predictions()
    project.run()
    assert rerun_nodes(project) == set()
    assert "subclass.p_at_1" in project.runs()[0].data.metrics
    project.run(tree__passes=2)
    assert rerun_nodes(project) == {
        "train_tree",
        "learn_ranking",
        "save_classifier",
        "predict_test",
        "evaluate",
    }
    demo_documents[:300].to_parquet(source)
    advice = "other inputs. First run: kedro run --pipeline cpc_sparse --params tree.passes=2"
    assert advice in project.run("--tags", "evaluation", tree__passes=2, fails=True)
    project.run(tree__passes=2)
    assert project.metrics()["corpus"]["documents"] == 300


def test_the_paper_environment_runs_the_papers_best_variant(project):
    project.run("--env", "paper")
    model = project.metrics()["model"]
    assert model["signals"] == ["leaf", "path", "citations"]
    assert (model["ranking"]["ranker"], model["ranking"]["cutoff"]) == ("grid", "selective")
    assert model["fields"] == ["title", "abstract", "description"]
    assert project.metrics()["split"] == {
        "method": "by a seeded hash",
        "fit": 294,
        "tune": 126,
        "test": 180,
        "unlabelled": 600,
    }


@pytest.mark.parametrize(
    ("ranker", "cutoff"), [("grid", "linear"), ("stacked", "tree"), ("stacked", "threshold")]
)
def test_a_bare_corpus_works_and_the_report_says_what_was_absent(
    project, demo_documents, ranker, cutoff
):
    demo_documents[["id", "abstract", "cpc"]].to_parquet(project.folder / "<b>.parquet")
    options = {"ranking__ranker": ranker, "ranking__cutoff": cutoff, "hierarchy__enabled": True}
    project.run(source="<b>.parquet", level="group", **options)
    assert project.metrics()["levels"]["subclass"]["micro_f1"] > 0.4
    for absent in ("citations", "descriptions", "inventor counts"):
        assert f"The corpus has no {absent}" in project.page()
    assert "&lt;b&gt;.parquet" in project.page()


def test_unseen_labels_are_misses_and_shallow_codes_are_unlabelled_below(project):
    table = patents(24, split=["train"] * 20 + ["test"] * 4)
    table["cpc"] = [*table.cpc[:22], ["F03D1/06"], ["A01B"]]
    table.to_parquet(project.data / "01_raw" / "patents.parquet")
    project.run(level="group")
    levels = project.metrics()["levels"]
    assert (levels["subclass"]["p_at_1"], levels["group"]["p_at_1"]) == (3 / 4, 2 / 3)


def test_a_scheme_among_the_sources_gives_titles(project):
    rows = [
        ("Y", None, "section"),
        ("H", None, "section"),
        ("H01", "H", "class"),
        ("H01M", "H01", "subclass"),
    ]
    scheme = pd.DataFrame(rows, columns=["symbol", "parent", "level"])
    scheme.assign(title="Batteries", lang="en", edition="2025.05").to_parquet(
        project.data / "01_raw" / "s.parquet"
    )
    patents(20).to_parquet(project.data / "01_raw" / "patents.parquet")
    project.run()
    assert set(project.predictions().query("symbol == 'H01M'").title) == {"Batteries"}


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"source": "absent.parquet"}, "absent.parquet does not exist"),
        ({"source": "data/01_raw"}, "holds no data files"),
        ({"source": ""}, "source must be a path"),
        ({"source": "empty.parquet"}, "holds no readable document"),
        ({"source": "unlabelled.parquet"}, "None of the 20 documents of the source has CPC codes"),
        ({"schemes": "unlabelled.parquet"}, "No scheme was found"),
        ({"sorce": "x"}, "Did you mean 'source'"),
        ({f"{k}__enabled": False for k in ("tree", "neighbours", "latent")}, "nothing learns"),
        ({"level": "subgrop"}, "level cannot be 'subgrop'"),
    ],
)
def test_a_mistake_ends_in_one_message_a_failed_run_and_no_demo(project, params, message):
    patents(20)[:0].to_parquet(project.folder / "empty.parquet")
    patents(20).drop(columns="cpc").to_parquet(project.folder / "unlabelled.parquet")
    (line,) = project.run(fails=True, **params).splitlines()
    (run,) = project.runs()
    assert message in line and message in run.data.tags["error"]
    assert run.info.status == "FAILED"
    assert not (project.data / "06_models").exists()


@pytest.mark.parametrize("option", ["--pipeline", "--env", "--nodes"])
def test_a_mistyped_option_is_named(project, option):
    assert "mistyped" in project.run(option, "mistyped", fails=True)


def test_an_interrupted_run_is_recorded_and_goes_on_from_there(project, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(nodes, "evaluate", interrupt)
        assert "Interrupted" in project.run(fails=True)
    assert project.runs()[0].info.status == "KILLED"
    assert project.client().list_artifacts(project.runs()[0].info.run_id, "cpc_sparse__classifier")
    project.run()
    assert rerun_nodes(project) == {"evaluate"}


def test_every_parameter_and_catalog_entry_is_used():
    datasets = set().union(*(pipeline.datasets() for pipeline in register_pipelines().values()))
    used = [name.removeprefix("params:").split(".") for name in datasets if ":" in name]
    assert {path[0] for path in used} == {*TRAINING, *BLOCKS}
    blocks = {path[1] for path in used if path[0] in TRAINING}
    assert blocks == set(Settings.model_fields) - {"level", "fields"} | {"target"}
    patterns = yaml.safe_load((PROJECT / "conf" / "base" / "catalog.yml").read_text())
    matches = {(p, name) for p in patterns for name in datasets if parse(p, name) is not None}
    assert {pattern for pattern, _ in matches} == set(patterns)
    assert {name for _, name in matches} == {name for name in datasets if ":" not in name}


def test_kedro_viz_shows_a_layer_and_a_preview_for_every_result(demo):
    command = [sys.executable, "-m", "kedro", "viz", "build", "--include-previews"]
    subprocess.run(command, cwd=demo.folder, capture_output=True, check=True)
    api = demo.folder / "build" / "api"
    shown = json.loads((api / "pipelines" / "cpc_sparse").read_text())["nodes"]
    datasets = [node for node in shown if node["type"] == "data"]
    assert len(datasets) == 18
    assert all(dataset["layer"] for dataset in datasets)
    for dataset in datasets:
        details = json.loads((api / "nodes" / dataset["id"]).read_text())
        assert details["preview"] or dataset["name"] in ("cache", "routing_file")


@pytest.mark.parametrize(("name", "shown"), [("explore", "subclasses"), ("classify", "automatic")])
def test_the_notebook_runs(demo, monkeypatch, name, shown):
    monkeypatch.chdir(demo.folder / "conf")
    notebook = nbformat.read(PROJECT / "notebooks" / f"{name}.ipynb", 4)
    NotebookClient(notebook, kernel_name="python3").execute()
    assert shown in notebook.cells[-1].outputs[0].data["text/plain"]


@needs_shared
def test_the_default_beats_the_best_peer_on_real_grants(project):
    project.run(source=SHARED / "corpora" / "us_cpc_2018.parquet", schemes=SHARED / "schemes")
    figures = project.metrics()["levels"]["subclass"]
    assert figures["p_at_1"] >= 0.73 and figures["micro_f1"] >= 0.55


def test_paths_survive_a_second_params_option_and_another_environment(project):
    patents(40).to_parquet(project.folder / "mine.parquet")
    project.run("--params", "source=mine.parquet", level="group")
    assert (project.metrics()["corpus"]["documents"], project.metrics()["model"]["level"]) == (
        40,
        "group",
    )
    (project.folder / "conf" / "local" / "parameters.yml").write_text("source: mine.parquet")
    project.run("--env", "paper", ngrams__min_df=2)
    assert project.metrics()["corpus"]["documents"] == 40


def test_an_oddly_named_or_moved_data_folder_keeps_everything_within_it(project):
    source = project.folder / "mine"
    source.mkdir()
    patents(20).to_parquet(source / "patents.parquet")
    project.run(source="mine", data_dir="mine/a%20é?x")
    (source / "a%20é?x").rename(source / "moved")
    project.run(source="mine", data_dir="mine/moved", seed=1)
    assert {path.name for path in source.iterdir()} == {"patents.parquet", "moved"}
    assert len(list((source / "moved" / "mlflow" / "artifacts").glob("*/*/*/manifest.json"))) == 2
