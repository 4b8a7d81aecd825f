"""One MLflow run in the SQLite store of a data folder."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Metric, Param, RunTag
from pydantic import BaseModel

from patent_pipelines.errors import root_cause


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
    ) -> None:
        """Nested mappings become dotted names."""
        now = int(time.time() * 1000)
        self.client.log_batch(
            self.id,
            [Metric(name, value, now, 0) for name, value in _flat(metrics or {})],
            [Param(name, str(value)) for name, value in _flat(params or {})],
            [RunTag(name, str(value)) for name, value in _flat(tags or {})],
        )

    def keep(self, folder: Path, name: str) -> None:
        self.client.log_artifacts(self.id, str(folder), name)

    def log_child(self, name: str, metrics: Mapping[str, float], tags: Mapping[str, Any]) -> None:
        child = self.client.create_run(
            self.experiment, tags={"mlflow.parentRunId": self.id}, run_name=name
        )
        Run(self.client, self.experiment, child.info.run_id).log(metrics, tags=tags)
        self.client.set_terminated(child.info.run_id)


@contextmanager
def mlflow_run(data_dir: Path, pipelines: list[str], session: Mapping[str, Any]) -> Iterator[Run]:
    """The caller holds `data_dir`. `MLFLOW_TRACKING_URI` is ignored: nothing leaves the machine."""
    store = data_dir / "mlflow"
    store.mkdir(exist_ok=True)
    uri = f"sqlite:///{(store / 'mlflow.db').as_posix()}"
    client, name = MlflowClient(uri, uri), "+".join(sorted(pipelines))
    found = client.get_experiment_by_name(name)
    if found and found.lifecycle_stage == "deleted":
        client.restore_experiment(found.experiment_id)
    experiment = (
        found.experiment_id
        if found
        else client.create_experiment(name, (store / "artifacts").as_uri())
    )
    # With the folder held, a run that is still open belongs to a process that was killed.
    for abandoned in client.search_runs(
        [experiment], "status = 'RUNNING' AND tags.pipeline LIKE '%'"
    ):
        client.set_terminated(abandoned.info.run_id, "KILLED")

    git = session.get("git", {})
    tags = {
        "pipeline": name,
        "env": session.get("env") or "local",
        "command": session.get("cli", {}).get("command_path", ""),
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


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, Mapping | BaseModel):
            yield from _flat(dict(value), f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
