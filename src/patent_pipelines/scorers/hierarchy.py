"""The CPC paper's text scorer: one logistic regression per node of the scheme (section 4)."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from patent_pipelines.arrays import load_array, load_matrix, save_arrays, save_matrix
from patent_pipelines.features.batch import Batch, Examples
from patent_pipelines.linear.logistic import solve_logistic
from patent_pipelines.linear.margins import margins
from patent_pipelines.linear.problem import Problem
from patent_pipelines.linear.weights import Block, by_feature
from patent_pipelines.options import Options
from patent_pipelines.parallel import batched, job_random, run_jobs, spans
from patent_pipelines.progress import tracked
from patent_pipelines.scheme.symbols import DEPTHS, Level
from patent_pipelines.scorers.base import Scorer
from patent_pipelines.scores import Scores

ENTRIES_PER_JOB = 1 << 23
MARGINS_PER_JOB = 1 << 19
MOST_KEPT = 1 << 24
"""The margins of a batch that are kept from proposing to rating."""


class HierarchyOptions(Options):
    enabled: bool = False
    cost: float = Field(default=1.0, gt=0)
    tolerance: float = Field(default=0.01, gt=0)
    prune: float = Field(default=0.001, ge=0)


class HierarchyScorer(Scorer):
    """Column `n` of `weights_` is the model of the label `nodes_[n]`. Nodes go by depth."""

    kind = "hierarchy"
    options: HierarchyOptions

    def fit(self, examples: Examples) -> Self:
        scheme, ngrams = examples.batch.scheme, examples.batch.ngrams
        members, depths = examples.labels.T.tocsr(), DEPTHS[: DEPTHS.index(examples.levels[-1]) + 1]
        labelled = [np.flatnonzero(np.diff(examples.targets(level).indptr)) for level in depths]
        sizes, nodes = np.diff(members.indptr), np.concatenate(list(map(scheme.of_level, depths)))
        self.nodes_ = nodes[sizes[nodes] > 0]
        enough = ENTRIES_PER_JOB * len(examples.batch) // (ngrams.nnz + 1) + 1
        jobs = list(batched(self.nodes_.tolist(), sizes.item, min(enough, sizes.sum() // 16 + 1)))
        solve = partial(self._solve, ngrams, members, scheme.depths, labelled)
        costs = [int(sizes[nodes].sum()) for nodes in jobs]
        solved = tracked(run_jobs(solve, jobs, 16, portable=True), "Regressions", "steps", costs)
        self.weights_ = by_feature(
            chain.from_iterable(solved), ngrams.shape[1], self.workspace.scratch
        )
        return self

    def _solve(
        self,
        ngrams: csr_array,
        members: csr_array,
        depths: np.ndarray,
        labelled: list[np.ndarray],
        nodes: list[int],
    ) -> list[Block]:
        models = []
        for node in nodes:
            random = job_random(self.seed, node)
            positives = members.indices[members.indptr[node] : members.indptr[node + 1]]
            rows = balanced_sample(positives, labelled[depths[node]], random)
            model = solve_logistic(
                Problem.of(ngrams, rows),
                np.arange(len(rows)) < len(positives),
                cost=self.options.cost,
                tolerance=self.options.tolerance,
                prune=self.options.prune,
                random=random,
            )
            models.append(model)
        return models

    def top(self, batch: Batch, level: Level, k: int) -> Scores:
        """By the mean of both scores, so that either can lead the ranking afterwards."""
        leaves = self._leaves(batch, level)
        best = self._map(
            batch, level, lambda _, both: Scores.from_dense(leaves, both.mean(axis=0), k)
        )
        return Scores.stack(best)

    def score(self, batch: Batch, level: Level, candidates: np.ndarray) -> dict[str, np.ndarray]:
        leaves = self._leaves(batch, level)
        columns = np.searchsorted(leaves, candidates).clip(max=len(leaves) - 1)
        found = self._map(
            batch, level, lambda span, both: np.take_along_axis(both, columns[None, span], 2)
        )
        leaf, path = np.where(leaves[columns] == candidates, np.concatenate(found, 1), np.nan)
        return {"leaf": leaf, "path": path}

    def gives(self, signal: str) -> bool:
        return signal in ("leaf", "path")

    def _leaves(self, batch: Batch, level: Level) -> np.ndarray:
        return self.nodes_[batch.scheme.depths[self.nodes_] == DEPTHS.index(level)]

    def _map(self, batch: Batch, level: Level, reduce: Callable) -> list:
        """Reduce equations 1 and 2, as (2, documents, leaves), a few documents at a time."""
        column_of = np.zeros(len(batch.scheme), np.int32)
        column_of[self.nodes_] = np.arange(len(self.nodes_))
        paths = column_of[batch.scheme.ancestors[self._leaves(batch, level)]]
        paths = paths[:, : DEPTHS.index(level) + 1].T
        width = int(paths.max()) + 1

        def equations(span: slice) -> np.ndarray:
            found = margins(batch.ngrams[span], self.weights_, width)
            logs = -np.log1p(np.exp(np.minimum(-found, 80)))
            path = sum(logs[:, nodes] for nodes in paths) / len(paths)
            return np.exp([logs[:, paths[-1]], path])

        def job(span: slice) -> object:
            if len(batch) * width > MOST_KEPT:
                return reduce(span, equations(span))
            return reduce(span, batch.once((self, level, span.start), partial(equations, span)))

        return list(run_jobs(job, spans(len(batch), MARGINS_PER_JOB // width + 1)))

    def save(self, folder: Path) -> None:
        save_matrix(folder, [self.weights_])
        save_arrays(folder, nodes=self.nodes_)

    def load(self, folder: Path, levels: tuple[Level, ...]) -> Self:
        self.nodes_, self.weights_ = load_array(folder, "nodes"), load_matrix(folder)
        return self


def balanced_sample(
    positives: np.ndarray, labelled: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """`positives`, then as many of the other `labelled` rows, or all of them if they are fewer."""
    drawn = random.choice(labelled, min(2 * len(positives), len(labelled)), replace=False)
    negatives = drawn[~np.isin(drawn, positives)][: len(positives)]
    return np.concatenate([positives, negatives])
