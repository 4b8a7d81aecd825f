"""Tell each stored dataset what it must have been made from."""

import shlex
from functools import cache
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.framework.project import pipelines
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline

from patent_pipelines.datasets.folder import FolderDataset
from patent_pipelines.options import dotted
from patent_pipelines.storage import code_fingerprint, fingerprint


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
            for name in run_params["pipeline_names"]
            for node in pipelines[name].nodes
            for output in node.outputs
        }

        @cache
        def made_from(dataset: str) -> str:
            if dataset in makers:
                inputs = makers[dataset][1].inputs
                return fingerprint(code_fingerprint(), dataset, list(map(made_from, inputs)))
            value = catalog.load(dataset)
            return fingerprint(value) if dataset.startswith("params:") else value.fingerprint

        for name in sorted(pipeline.datasets() & makers.keys()):
            if isinstance(dataset := catalog.get(name), FolderDataset):
                dataset.expect(made_from(name), _command(makers[name][0], run_params))


def _command(pipeline: str, run_params: dict[str, Any]) -> str:
    """The whole pipeline, with the environment and parameters of this run."""
    words = ["kedro", "run", "--pipeline", pipeline]
    if run_params["env"]:
        words += ["--env", run_params["env"]]
    if given := [f"{name}={value}" for name, value in dotted(run_params["runtime_params"])]:
        words += ["--params", ",".join(given)]
    return shlex.join(words)
