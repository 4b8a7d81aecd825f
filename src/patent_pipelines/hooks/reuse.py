"""Tell each stored dataset what it must have been made from."""

import shlex
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.framework.project import pipelines
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from pydantic import BaseModel

from patent_pipelines.datasets.folder import FolderDataset
from patent_pipelines.options import dotted
from patent_pipelines.parameters import STAGES, owner
from patent_pipelines.storage import MODEL_FILES, code_fingerprint, fingerprint, folder_digest


class ReuseHooks:
    """A dataset's fingerprint covers the code and all the inputs of its node, back to the files.

    It follows from the graph alone, so no node can forget an input, and a run of part of a
    pipeline knows whether what it would load is stale.
    """

    @hook_impl
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        makers = {
            output: (name, node)
            for name in map(owner, run_params["pipeline_names"])
            for node in pipelines[name].nodes
            for output in node.outputs
        }

        @cache
        def made_from(dataset: str) -> str:
            if dataset in makers:
                node = makers[dataset][1]
                return fingerprint(code_fingerprint(), node.name, list(map(made_from, node.inputs)))
            value = catalog.load(dataset)
            if dataset.startswith("params:"):
                # Kedro makes a block a typed object only for the nodes that are about to run.
                plain = value.model_dump() if isinstance(value, BaseModel) else value
                return fingerprint(plain, _local_models(plain))
            return value.fingerprint

        for name in sorted(pipeline.datasets() & makers.keys()):
            if isinstance(dataset := catalog.get(name), FolderDataset):
                dataset.expect(made_from(name), _command(makers[name][0], run_params))


def _local_models(block: Any) -> list[str]:
    """A parameter that names a model's folder stands for the folder's content."""
    values = block if isinstance(block, Mapping) else {}
    names = [values.get("model"), *(values.get("encoders") or ())] if values.get("enabled") else []
    folders = [Path(name) for name in names if name and (Path(name) / "config.json").is_file()]
    return [folder_digest(folder, MODEL_FILES) for folder in folders]


def _command(pipeline: str, run_params: dict[str, Any]) -> str:
    """The stages before this run's, or else the whole pipeline, with this run's parameters."""
    words = ["kedro", "run", "--pipeline", pipeline]
    stages = [STAGES.index(name) for name in run_params["pipeline_names"] if name in STAGES]
    if earlier := STAGES[: max(stages, default=0)]:
        words[2:] = ["--pipelines" if earlier[1:] else "--pipeline", ",".join(earlier)]
    if run_params["env"]:
        words += ["--env", run_params["env"]]
    if given := [f"{name}={value}" for name, value in dotted(run_params["runtime_params"])]:
        words += ["--params", ",".join(given)]
    return shlex.join(words)
