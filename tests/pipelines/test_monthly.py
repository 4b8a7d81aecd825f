"""What an office does with a model once it has one."""

import os
import socket
import subprocess
import time

import pandas as pd
import pytest
import requests

from patent_pipelines import Classifier
from tests.builders import PLOUGH, PROGRAMS, ROTOR, command, scheme_file


def test_the_predict_pipeline_answers_as_python_does(project, model, demo_documents):
    assert "holds 0 classifiers" in project.run("--pipeline", "predict", fails=True)
    assert "Give input=" in project.run("--pipeline", "predict", model=model, fails=True)
    demo_documents[:30].to_parquet(project.folder / "new.parquet")
    project.run("--pipeline", "predict", model=model, input="new.parquet", predict__level="group")
    expected = Classifier.load(model).predict(demo_documents[:30], level="group")
    pd.testing.assert_frame_equal(project.predictions("predict"), expected)


@pytest.mark.parametrize("layout", [[], ["--long"]])
def test_only_reviewed_codes_train_and_they_replace_earlier_ones(
    project, model, demo_documents, layout
):
    demo_documents.to_parquet(project.folder / "granted.parquet")
    new = pd.DataFrame({"id": ["reviewed", "guessed"], "abstract": [PLOUGH, ROTOR]})
    pd.concat([demo_documents[["id", "abstract"]][:1], new]).to_csv(
        file := project.folder / "in.csv", index=False
    )
    command("classify", file, "--model", model, *layout)
    sheet = pd.read_excel(
        output := project.folder / "in_classified.xlsx", dtype=str, engine="openpyxl"
    )
    rows = sheet.drop_duplicates("id", keep="last").index
    sheet.loc[rows[:2], "reviewed_codes"] = ["D01F 9/12; D01F 1/02", "G06N3/08"]
    counts = pd.read_excel(output, "By subclass", engine="openpyxl")
    with pd.ExcelWriter(output) as book:
        sheet.to_excel(book, sheet_name="Patents", index=False)
        counts.to_excel(book, sheet_name="By subclass", index=False)
    project.run("--pipeline", "ingest", source="granted.parquet", extra=output)
    corpus = pd.read_parquet(project.data / "02_intermediate" / "corpus").set_index("id")
    assert len(corpus) == len(demo_documents) + 1 and "guessed" not in corpus.index
    assert list(corpus.cpc[demo_documents.id[0]]) == ["D01F9/12", "D01F1/02"]
    assert list(corpus.cpc["reviewed"]) == ["G06N3/08"] and corpus.ipc["reviewed"] is None


def test_refit_teaches_the_saved_model_the_test_part_and_not_the_tested_one(
    project, demo_documents
):
    newest = demo_documents.date >= (day := demo_documents.date.iloc[-40])
    demo_documents.assign(
        title=demo_documents.title.mask(newest, "Spinneret for carbon fibre"),
        cpc=[
            ["D01F9/12"] if new else old
            for new, old in zip(newest, demo_documents.cpc, strict=True)
        ],
    ).to_parquet(project.data / "01_raw" / "granted.parquet")
    (project.folder / "teams.csv").write_text("prefix,team\nA;B;C;E;F;G;H,<Old>\nD,Textiles\n")
    project.run(test_from=day, refit=True, routing="teams.csv", split__folds=0)
    metrics = project.metrics()
    assert metrics["levels"]["subclass"]["p_at_1"] == 0 == metrics["routing"]["likeliest_right"]
    assert "<h2>Routing" in project.page() and "<Old>" not in project.page()
    saved = Classifier.load(project.data / "06_models" / "cpc_sparse")
    assert saved.manifest["documents"] == 600 and saved.fingerprint != metrics["model"]["version"]
    assert saved.predict(pd.DataFrame({"title": ["Carbon fibre spinneret"]})).symbol[0] == "D01F"


def test_a_withdrawn_symbol_is_scored_as_printed_and_never_suggested(project, demo_documents):
    demo_documents.to_parquet(project.data / "01_raw" / "granted.parquet")
    edition = scheme_file(project.folder, {"A01B15/00": "Parts of ploughs", "A01B15/04": "Shares"})
    project.run(schemes=edition, level="subgroup", split__folds=0)
    saved = Classifier.load(project.data / "06_models" / "cpc_sparse")
    assert "A01B15/02" in set(project.predictions().symbol)
    assert "A01B15/02" not in set(saved.predict(demo_documents, top_k=40).symbol)
    firsts = saved.predict(pd.DataFrame({"abstract": [PLOUGH]})).query("rank == 1")
    assert firsts.symbol.tolist() == ["A01B", "A01B15/00", "A01B15/00"]


def test_mlflow_serves_the_registered_model_as_predict_does(demo, model):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "MLFLOW_TRACKING_URI": f"sqlite:///{demo.data}/mlflow/mlflow.db",
        "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}",
    }
    serve = f"mlflow models serve -m models:/cpc_sparse/latest --env-manager local --port {port}"
    body = {"dataframe_records": [{"title": ROTOR}]}
    with subprocess.Popen(
        serve.split(), env=os.environ | settings, cwd=demo.folder, start_new_session=True
    ) as server:
        try:
            for _ in range(240):
                try:
                    served = requests.post(f"http://127.0.0.1:{port}/invocations", json=body).json()
                    break
                except requests.ConnectionError:
                    assert server.poll() is None
                    time.sleep(0.5)
        finally:
            os.killpg(server.pid, 15)
    expected = Classifier.load(model).predict(pd.DataFrame(body["dataframe_records"]))
    for column in ("symbol", "probability"):
        assert [row[column] for row in served["predictions"]] == expected[column].tolist()
