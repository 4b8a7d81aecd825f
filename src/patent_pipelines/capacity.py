"""Estimate a run's memory and disk from the size of its text, and refuse what is too large.

The factors come from `benchmarks.scale`. They lean low, so as not to refuse what would fit.
"""

import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import psutil

from patent_pipelines.compiled.lanes import LANES
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import TRAINING, Split
from patent_pipelines.errors import CapacityError, ParameterError
from patent_pipelines.features.excerpts import Excerpter
from patent_pipelines.linear.neighbours import TERMS_KEPT
from patent_pipelines.parallel import WORKERS_VARIABLE, workers
from patent_pipelines.scheme.symbols import levels_to
from patent_pipelines.scorers.panel import KINDS, NEURAL
from patent_pipelines.storage import drafted_bytes

MEMORY_VARIABLE = "PATENT_PIPELINES_MEMORY_GB"
_CONTAINER_LIMITS = ["memory.max", "memory/memory.limit_in_bytes"]
_PROCESS = 0.7e9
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
    """

    settings: Mapping[str, Any]
    documents: int
    entries: float
    copies: float
    held_out: list[int]
    jobs: int

    @classmethod
    def of(cls, corpus: Corpus, split: Split, settings: Mapping[str, Any], cluster: bool) -> Self:
        documents, held_out = len(split.rows(*TRAINING)), list(map(len, split.held_out()))
        text = corpus.size_of(settings["target"]["fields"]) * documents / len(corpus)
        entries = text * (0.085 if settings["ngrams"]["bigrams"] else 0.02)
        copies = 1 + len(held_out) - sum(held_out) / documents
        return cls(settings, documents, entries, copies, held_out, 0 if cluster else workers())

    def needs(self) -> Iterator[Need]:
        settings, levels = self.settings, len(levels_to(self.settings["target"]["level"]))
        on = {kind for kind in KINDS if settings[kind]["enabled"]}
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
            remedy = f"{kind}.enabled=false, fewer fields or a later ingest.first_date"
            yield Need(f"{kind}_scorers", f"The {kind} scorer", (views + 1) * vectors, 0, remedy)
        ranking, scorers = settings["ranking"], len(on - NEURAL)
        rows = 2 * np.minimum(self.held_out, ranking["documents"] or np.inf).sum()
        evidence = rows * ranking["candidates"] * levels * 4 * (12 + 2 * scorers)
        remedy = "a lower ranking.documents or ranking.candidates"
        yield Need("tested_classifier", "Learning the ranking", 2 * evidence, 0, remedy)


def check_capacity(workload: Workload, pending: Collection[str], data_dir: Path) -> None:
    """`pending` names the datasets that the run is still to make."""
    needs = [need for need in workload.needs() if need.output in pending]
    memory, free = memory_limit(), shutil.disk_usage(data_dir).free + drafted_bytes(data_dir)
    for need in needs:
        if _PROCESS + need.memory > memory:
            raise CapacityError(
                f"{need.work} needs about {_size(_PROCESS + need.memory)} of memory for "
                f"{workload.documents:,} documents, and there is {_size(memory)}. Give "
                f"{need.remedy}. To try all the same, set {MEMORY_VARIABLE} higher."
            )
    if (disk := sum(need.disk for need in needs)) > free:
        raise CapacityError(
            f"This run needs about {_size(disk)} more of disk, and {data_dir} has {_size(free)}. "
            f"Give another data_dir, {max(needs, key=lambda need: need.disk).remedy}."
        )


def memory_limit() -> float:
    """The machine's bytes, or its container's."""
    if asked := os.environ.get(MEMORY_VARIABLE):
        try:
            return float(asked) * 1e9
        except ValueError:
            raise ParameterError(f"{MEMORY_VARIABLE} must be a number, not {asked!r}.") from None
    limits = [psutil.virtual_memory().total]
    for name in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup", name).read_text()))
    return min(limits)


def _size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e8 else f"{count / 1e6:,.1f} MB"
