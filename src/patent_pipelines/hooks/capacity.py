"""Refuse a run that will not fit, as soon as the split says how large it is."""

from pathlib import Path

from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node
from pydantic_core import to_jsonable_python

from patent_pipelines.capacity import Workload, check_capacity


class CapacityHooks:
    """A hook rather than a node: the machine's size is no input of any result."""

    @hook_impl
    def before_pipeline_run(self, pipeline: Pipeline) -> None:
        self._outputs, self._checked = pipeline.all_outputs(), set[str]()

    @hook_impl
    def before_node_run(self, node: Node, catalog: DataCatalog) -> None:
        name = node.name.partition(".")[0]
        if name in self._checked or not {f"{name}__split", f"{name}__features"} & set(node.inputs):
            return
        self._checked.add(name)
        parameters = catalog.load("parameters")
        own = (each for each in self._outputs if each.startswith(f"{name}__"))
        pending = {each.partition("__")[2] for each in own if not catalog.exists(each)}
        corpus, split = catalog.load("corpus"), catalog.load(f"{name}__split")
        settings = to_jsonable_python(parameters[name])  # Kedro has typed some of the blocks.
        workload = Workload.of(name, corpus, split, settings, bool(parameters["scheduler"]))
        check_capacity(workload, pending, Path(parameters["data_dir"]))
