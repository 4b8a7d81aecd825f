"""Estimate a run's memory and disk from the size of its text, and refuse what is too large.

The factors come from `benchmarks.scale`. They lean low, so as not to refuse what would fit.
"""

import shutil
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from patent_pipelines.compiled.lanes import LANES
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import TRAINING, Split
from patent_pipelines.errors import CapacityError
from patent_pipelines.features.excerpts import Excerpter
from patent_pipelines.linear.neighbours import TERMS_KEPT
from patent_pipelines.memory import check_memory, in_units
from patent_pipelines.parallel import WORKERS_VARIABLE, workers
from patent_pipelines.scheme.symbols import levels_to
from patent_pipelines.scorers.panel import KINDS, NEURAL
from patent_pipelines.storage import drafted_bytes

STUDIED = {"cpc_study": "hierarchy", "ipc_study": "lightxml"}
"""The one kind of scorer that each study trains."""
_LESS_TEXT = "fewer fields, ngrams.bigrams=false or a later ingest.first_date"


@dataclass(frozen=True)
class Need:
    """The bytes that making the dataset `output` takes, and what lowers them."""

    output: str
    work: str
    memory: float
    disk: float
    remedy: str


@dataclass(frozen=True)
class Workload:
    """`entries` counts the training documents' distinct n-grams, and `copies` the sets of features.

    `held_out` has the documents of `tune` and of each fold. `jobs` run on this machine at once.
    A study trains the kind of scorer that is `studied`, and no other.
    """

    settings: Mapping[str, Any]
    documents: int
    entries: float
    copies: float
    held_out: list[int]
    jobs: int
    studied: str | None = None

    @classmethod
    def of(
        cls, pipeline: str, corpus: Corpus, split: Split, settings: Mapping[str, Any], cluster: bool
    ) -> Self:
        documents, held_out = len(split.rows(*TRAINING)), list(map(len, split.held_out()))
        copies = 1 + len(held_out) - sum(held_out) / documents
        if pipeline == "cpc_study":  # It trains on a share of each of two pools.
            pool = max(documents, len(split.rows("test")))
            documents = round(pool * (1 - settings["study"]["held_share"]))
        text = corpus.size_of(settings["target"]["fields"]) * documents / len(corpus)
        entries = text * (0.085 if settings["ngrams"]["bigrams"] else 0.02)
        jobs = 0 if cluster else workers()
        return cls(settings, documents, entries, copies, held_out, jobs, STUDIED.get(pipeline))

    def needs(self) -> list[Need]:
        if not self.studied:
            return list(self._steps({kind for kind in KINDS if self.settings[kind]["enabled"]}))
        features, scorer, _ = self._steps({self.studied})  # It stores no model.
        return [replace(features, output="cells"), replace(scorer, output="cells", disk=0)]

    def _steps(self, on: set[str]) -> Iterator[Need]:
        settings, levels = self.settings, len(levels_to(self.settings["target"]["level"]))
        matrix = 8 * 0.75 * self.entries
        features = min(settings["ngrams"]["max_features"], self.entries / 60)
        disk = 10 * self.entries + self.copies * matrix
        yield Need("features", "Counting n-grams", 60 * features, disk, _LESS_TEXT)
        if "tree" in on:
            solving = min(self.jobs, 8) * features * LANES * 4
            remedy = f"a lower ngrams.max_features or {WORKERS_VARIABLE}, {_LESS_TEXT}"
            weights = matrix * (0.12, 1, 2)[levels - 1]
            memory = matrix * bool(self.jobs) + max(solving, weights)
            yield Need(
                "tree_scorers", "The label tree", memory, (self.copies + 2) * weights, remedy
            )
        if "neighbours" in on:
            index = 2 * min(matrix, 8 * TERMS_KEPT * self.documents)
            remedy = "neighbours.enabled=false or a later ingest.first_date"
            yield Need(
                "neighbours_scorers", "The neighbours", index, (self.copies + 2) * index, remedy
            )
        if "hierarchy" in on:
            weights = 2 * matrix * levels * min(0.001 / (settings["hierarchy"]["prune"] + 1e-9), 2)
            remedy = f"a higher hierarchy.prune or ngrams.min_df, {_LESS_TEXT}"
            memory, disk = weights + matrix * bool(self.jobs), (self.copies + 2) * weights
            yield Need("hierarchy_scorers", "The hierarchy scorer", memory, disk, remedy)
        views = len(
            Excerpter(fields=settings["target"]["fields"], options=settings["extraction"]).views
        )
        for kind in sorted(on & NEURAL):
            vectors = self.documents * 2 * 6 * 384  # Those of the default encoders, the smallest.
            remedy = "fewer fields or a later ingest.first_date"
            remedy = remedy if self.studied else f"{kind}.enabled=false, {remedy}"
            yield Need(f"{kind}_scorers", f"The {kind} scorer", (views + 1) * vectors, 0, remedy)
        ranking, scorers = settings["ranking"], len(on - NEURAL)
        rows = 2 * np.minimum(self.held_out, ranking["documents"] or np.inf).sum()
        evidence = rows * ranking["candidates"] * levels * 4 * (12 + 2 * scorers)
        remedy = "a lower ranking.documents or ranking.candidates"
        yield Need("tested_classifier", "Learning the ranking", 2 * evidence, 0, remedy)


def check_capacity(workload: Workload, pending: Collection[str], data_dir: Path) -> None:
    """`pending` names the datasets that the run is still to make."""
    needs = [need for need in workload.needs() if need.output in pending]
    for need in needs:
        check_memory(f"{need.work}, on {workload.documents:,} documents,", need.memory, need.remedy)
    free = shutil.disk_usage(data_dir).free + drafted_bytes(data_dir)
    if (disk := sum(need.disk for need in needs)) > free:
        raise CapacityError(
            f"This run needs about {in_units(disk)} more of disk, and {data_dir} has "
            f"{in_units(free)}. Give another data_dir, "
            f"{max(needs, key=lambda need: need.disk).remedy}."
        )
