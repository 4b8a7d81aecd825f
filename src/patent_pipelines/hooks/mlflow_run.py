"""One MLflow run in the SQLite store of a data folder."""

import logging
import re
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import yaml
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag

from patent_pipelines.errors import root_cause
from patent_pipelines.options import dotted

# It logs a traceback of each error that it then raises.
logging.getLogger("mlflow.store.db.utils").setLevel(logging.CRITICAL)

LOADER = "patent_pipelines.mlflow_model"
_PATH_COLUMNS = [
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
]


@dataclass(frozen=True)
class Run:
    client: MlflowClient
    experiment: str
    id: str

    def log(
        self,
        metrics: Mapping[str, Any] | None = None,
        params: Mapping[str, Any] | None = None,
        tags: Mapping[str, Any] | None = None,
        step: int = 0,
    ) -> None:
        """Nested mappings become dotted names."""
        now = int(time.time() * 1000)
        self.client.log_batch(
            self.id,
            [Metric(name, value, now, step) for name, value in dotted(metrics or {})],
            [Param(name, str(value)) for name, value in dotted(params or {})],
            [RunTag(name, str(value)) for name, value in dotted(tags or {})],
        )

    def log_point(self, curve: str, step: int, values: Mapping[str, float]) -> None:
        self.log({curve: values}, step=step)

    def keep(self, folder: Path, name: str) -> None:
        self.client.log_artifacts(self.id, str(folder), name)

    def register(self, folder: Path, artifact: str, manifest: Mapping[str, Any]) -> None:
        """Keep a classifier as `artifact`, and make it the latest version of its pipeline's model.

        Nothing happens if it is that already.
        """
        name, flavour = artifact.partition("__")[0], {"loader_module": LOADER, "data": "."}
        latest = self.client.search_model_versions(f"name = '{name}'", 1, ["version_number DESC"])
        if latest and latest[0].tags.get("version") == manifest["version"]:
            return
        self.keep(folder, artifact)
        model = {
            "flavors": {"python_function": flavour},
            "run_id": self.id,
            "artifact_path": artifact,
        }
        self.client.log_text(self.id, yaml.safe_dump(model), f"{artifact}/MLmodel")
        if not self.client.search_registered_models(f"name = '{name}'"):
            self.client.create_registered_model(name)
        tags = {key: str(manifest[key]) for key in ("version", "level", "edition", "synthetic")}
        source = f"{self.client.get_run(self.id).info.artifact_uri}/{artifact}"
        self.client.create_model_version(name, source, self.id, tags)

    def log_child(self, name: str, metrics: Mapping[str, float], tags: Mapping[str, Any]) -> None:
        child = self.client.create_run(
            self.experiment, tags={"mlflow.parentRunId": self.id}, run_name=name
        )
        Run(self.client, self.experiment, child.info.run_id).log(metrics, tags=tags)
        self.client.set_terminated(child.info.run_id)


@contextmanager
def mlflow_run(data_dir: Path, pipelines: list[str], session: Mapping[str, Any]) -> Iterator[Run]:
    """The caller holds `data_dir`. `MLFLOW_TRACKING_URI` is ignored: nothing leaves the machine."""
    name = "+".join(sorted(pipelines))
    client, experiment = _open(data_dir / "mlflow", name)
    # With the folder held, a run that is still open belongs to a process that was killed.
    still_open = "status = 'RUNNING' AND tags.pipeline LIKE '%'"
    for abandoned in client.search_runs([experiment], still_open):
        client.set_terminated(abandoned.info.run_id, "KILLED")

    git = session.get("git", {})
    command = session.get("cli", {}).get("command_path", "")
    tags = {
        "pipeline": name,
        "env": session.get("env") or "local",
        # A key is no parameter, but someone may try it as one.
        "command": re.sub(r"(?i)(key\s*=\s*)[^,\s]+", r"\1***", command),
        "mlflow.source.git.commit": git.get("commit_sha", "none"),
        "git_dirty": str(git.get("dirty", "")),
    }
    run = Run(client, experiment, client.create_run(experiment, tags=tags).info.run_id)
    try:
        yield run
    except BaseException as error:
        run.log(tags={"error": str(root_cause(error))[:4000] or type(error).__name__})
        client.set_terminated(
            run.id, "KILLED" if isinstance(error, KeyboardInterrupt) else "FAILED"
        )
        raise
    client.set_terminated(run.id)


def _uri(database: Path) -> str:
    return f"sqlite:///{quote(database.as_posix(), safe='/: ')}"


def _create(database: Path) -> None:
    """MLflow could never open one whose making was cut short, so it appears whole."""
    for abandoned in database.parent.glob(".*.draft*"):
        abandoned.unlink()
    draft = database.with_name(f".{uuid4().hex}.draft")
    MlflowClient(_uri(draft), _uri(draft)).search_registered_models()
    draft.rename(database)


def _open(store: Path, name: str) -> tuple[MlflowClient, str]:
    """A client of `store`, and the id of the experiment `name`."""
    store.mkdir(exist_ok=True)
    database, artifacts = store / "mlflow.db", (store / "artifacts").as_uri()
    if not database.exists():
        _create(database)
    client = MlflowClient(_uri(database), _uri(database))
    found = client.get_experiment_by_name(name)
    if found is None:
        return client, client.create_experiment(name, artifacts)
    if found.lifecycle_stage == "deleted":
        client.restore_experiment(found.experiment_id)
    if found.artifact_location != artifacts:
        # The data folder has moved. MLflow stores absolute paths, and has no call to change them.
        with closing(sqlite3.connect(database)) as connection, connection:
            for table, column in _PATH_COLUMNS:
                update = f"UPDATE {table} SET {column} = replace({column}, ?, ?)"
                connection.execute(update, (found.artifact_location, artifacts))
    return client, found.experiment_id
