import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from kedro.framework.startup import bootstrap_project

from patent_pipelines.cli import cli
from patent_pipelines.sources.demo import write_french_patents
from patent_pipelines.sources.demo_words import FRENCH
from tests.builders import PROJECT, pretrained


@dataclass
class Project:
    """A copy of the project's configuration with a data folder of its own."""

    folder: Path

    @classmethod
    def create(cls, folder):
        shutil.copytree(PROJECT / "conf", folder / "conf", ignore=shutil.ignore_patterns("local"))
        for empty in ("conf/local", "data/01_raw", "src"):
            (folder / empty).mkdir(parents=True)
        shutil.copy(PROJECT / "pyproject.toml", folder)
        return cls(folder)

    @property
    def data(self):
        return self.folder / "data"

    def run(self, *arguments, fails=False, **params):
        """`kedro run`, in this process. Returns what it wrote to standard error."""
        pairs = ",".join(f"{key.replace('__', '.')}={value}" for key, value in params.items())
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.folder)
            bootstrap_project(self.folder)
            result = CliRunner().invoke(
                cli, ["run", *arguments, "--params", pairs], catch_exceptions=False
            )
        assert bool(result.exit_code) == fails, result.output
        return result.stderr

    def metrics(self, pipeline="cpc_sparse"):
        return json.loads((self.data / "08_reporting" / pipeline / "metrics.json").read_text())

    def page(self, pipeline="cpc_sparse"):
        return (self.data / "08_reporting" / pipeline / "report.html").read_text("utf-8")

    def predictions(self, pipeline="cpc_sparse"):
        return pd.read_parquet(self.data / "07_model_output" / pipeline / "predictions.parquet")

    def client(self):
        from mlflow import MlflowClient

        return MlflowClient(f"sqlite:///{self.data / 'mlflow' / 'mlflow.db'}")

    def runs(self, pipeline="cpc_sparse"):
        """Newest first."""
        client = self.client()
        return client.search_runs([client.get_experiment_by_name(pipeline).experiment_id])


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """A project in which `cpc_sparse` has run on the demo, down to subgroups. Do not change it."""
    project = Project.create(tmp_path_factory.mktemp("demo"))
    project.run("--pipeline", "cpc_sparse", level="subgroup")
    return project


@pytest.fixture(scope="session")
def model(demo):
    return demo.data / "06_models" / "cpc_sparse"


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    from mlflow import MlflowClient

    database = tmp_path_factory.mktemp("store") / "mlflow.db"
    MlflowClient(f"sqlite:///{database}").search_experiments()
    return database


@pytest.fixture
def project(tmp_path, empty_store):
    project = Project.create(tmp_path / "project")
    (project.data / "mlflow").mkdir()
    shutil.copy(empty_store, project.data / "mlflow")
    return project


@pytest.fixture(scope="session")
def demo_documents(demo):
    """The demo's US grants, as a user's table."""
    documents = pd.read_parquet(demo.data / "02_intermediate" / "corpus")
    return documents.query("lang == 'en'").drop(columns=["origin", "split"]).reset_index(drop=True)


@pytest.fixture(scope="session")
def french_documents(tmp_path_factory):
    return pd.read_parquet(write_french_patents(tmp_path_factory.mktemp("french")))


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a tiny untrained encoder that knows the French demo's words."""
    from benchmarks.synthetic_models import write_encoder

    words = " ".join([*FRENCH.subjects.values(), FRENCH.common, "##s"]).split()
    words.remove("éolienne")
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2}
    folder = tmp_path_factory.mktemp("encoder")
    return str(write_encoder(folder, [*words, "éol", "##ienne"], num_hidden_layers=2, **sizes))


@pytest.fixture(scope="session")
def t5():
    return pretrained("google-t5/t5-small")
