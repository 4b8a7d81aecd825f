"""Record parameters, fingerprints, costs, metrics and reports in the open MLflow run."""

import logging
import time
from threading import Event, Thread
from typing import Any, cast

import psutil
from kedro.framework.hooks import hook_impl
from kedro.io import DataCatalog
from kedro.pipeline import Pipeline
from kedro.pipeline.node import Node

from patent_pipelines.datasets.folder import FolderDataset
from patent_pipelines.datasets.results import ClassifierDataset, ReportDataset
from patent_pipelines.hooks.mlflow_run import Run
from patent_pipelines.locations import LOCATIONS
from patent_pipelines.model_folder import MANIFEST
from patent_pipelines.parameters import owner
from patent_pipelines.storage import read_json

logger = logging.getLogger(__name__)

SYNTHETIC = (
    "This run uses SYNTHETIC demo data, so its figures say nothing about real patents. "
    "Put patents in data/01_raw/, or give --params source=FILE."
)


class Meter(Thread):
    """Wall time, and the most resident memory of the process, sampled every 20 ms."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self._process, self._done = psutil.Process(), Event()
        self._peak, self._began = self._process.memory_info().rss, time.perf_counter()
        self.start()

    def run(self) -> None:
        while not self._done.wait(0.02):
            self._peak = max(self._peak, self._process.memory_info().rss)

    def read(self) -> dict[str, float]:
        self._done.set()
        return {"seconds": time.perf_counter() - self._began, "peak_memory_mb": self._peak / 2**20}


class TrackingHooks:
    """A node's cost includes the saving of its output, which is when streaming nodes work."""

    def __init__(self, run: Run) -> None:
        self.started = False
        self._run = run
        self._meters: dict[str, Meter] = {}
        self._made: set[str] = set()

    @hook_impl
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: DataCatalog
    ) -> None:
        self.started, self._catalog = True, catalog
        parameters, names = (
            catalog.load("parameters"),
            sorted(set(map(owner, run_params["pipeline_names"]))),
        )
        own = {name: dict(parameters[name]) for name in names if name in parameters}
        paths = {name: parameters[name] for name in LOCATIONS}
        self._run.log(params=paths | (own.get(names[0], {}) if len(names) == 1 else own))
        self._reads_patents = names not in (["download"], ["predict"])
        if not self._reads_patents:
            return
        files = catalog.load("patent_files")
        self._run.log(tags={"data_fingerprint": files.fingerprint, "synthetic": not files.source})
        if not files.source:
            logger.warning(SYNTHETIC)

    @hook_impl
    def before_node_run(self, node: Node) -> None:
        self._meters[node.name] = Meter()

    @hook_impl
    def after_dataset_saved(self, dataset_name: str, node: Node) -> None:
        self._made.add(dataset_name)
        logger.info("%s: %.1f s", node.name, self._log_cost(node.name))
        self._register(dataset_name)

    @hook_impl
    def on_pipeline_error(self) -> None:
        for name in list(self._meters):
            self._log_cost(name)

    @hook_impl
    def after_pipeline_run(self, pipeline: Pipeline, catalog: DataCatalog) -> None:
        reused = [node.name for node in pipeline.nodes if self._made.isdisjoint(node.outputs)]
        self._run.log(tags={"reused_nodes": ", ".join(reused)})
        if reused:
            logger.info(
                "Reused %d of %d results: their inputs are unchanged.",
                len(reused),
                len(pipeline.nodes),
            )
        has_corpus = self._reads_patents and catalog.exists("corpus")
        synthetic = has_corpus and catalog.load("corpus").summary["synthetic"]
        outputs = {name: catalog.get(name) for name in sorted(pipeline.all_outputs())}
        for name in outputs.keys() - self._made:  # Its own run may have been killed too soon.
            self._register(name)
        reports = {name: own for name, own in outputs.items() if isinstance(own, ReportDataset)}
        for name, dataset in reports.items():
            self._log_report(name, dataset, several=len(reports) > 1)
        if "predict__predictions" in pipeline.all_outputs():
            logger.info(
                "Predictions are in %s",
                cast(FolderDataset, catalog.get("predict__predictions")).folder,
            )
        if synthetic:
            self._run.log(tags={"synthetic": True})
            logger.warning(SYNTHETIC)

    def _register(self, name: str) -> None:
        if type(dataset := self._catalog.get(name)) is ClassifierDataset:
            folder = dataset.current()
            self._run.register(folder, name, read_json(folder / MANIFEST))

    def _log_report(self, name: str, dataset: ReportDataset, several: bool) -> None:
        report = dataset.load()
        self._run.keep(dataset.folder, name)
        levels = report.metrics.get("levels", {})
        self._run.log({name.partition("__")[0]: levels} if several else levels)
        for variant, figures in report.metrics.get("variants", {}).items():
            self._run.log_child(variant, figures, {"synthetic": report.metrics["synthetic"]})
        heading = f"Results of {name.partition('__')[0]}, in {dataset.folder / 'report.html'}"
        for line in [heading, *report.summary()]:
            logger.info(line)

    def _log_cost(self, node: str) -> float:
        cost = self._meters.pop(node).read()
        self._run.log({name: {node: value} for name, value in cost.items()})
        return cost["seconds"]
