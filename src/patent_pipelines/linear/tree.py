"""A tree of linear models over clustered labels, searched with a beam."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from patent_pipelines.arrays import buffers, load_array, load_matrix, save_arrays, save_matrix
from patent_pipelines.compiled.lanes import LANES
from patent_pipelines.linear.clustering import cluster_labels, halvings_for
from patent_pipelines.linear.hinge import solve_squared_hinge
from patent_pipelines.linear.margins import chosen_margins, log_chance, search
from patent_pipelines.linear.problem import Problem
from patent_pipelines.linear.weights import Block, by_feature
from patent_pipelines.options import Options
from patent_pipelines.parallel import job_random, run_jobs, spans
from patent_pipelines.progress import tracked
from patent_pipelines.scores import Scores

ENTRIES_PER_JOB = 1 << 25
DOCUMENTS_PER_JOB = 256


class TreeOptions(Options):
    width: int | None = Field(default=None, ge=2)
    cost: float = Field(default=1.0, gt=0)
    passes: int = Field(default=4, ge=1)
    prune: float = Field(default=0.05, ge=0)
    beam: int = Field(default=10, ge=1)

    def width_for(self, entries: int) -> int:
        """The most children of a node. Wider is more accurate, and costs `entries` × width."""
        return self.width or int(np.clip(1e9 / (entries + 1), 128, 2048))


@dataclass(frozen=True)
class LabelTree:
    """Nodes are numbered breadth first from the root, 0, and every leaf is at the same depth.

    Inner node `n` has the children `children[n]` to `children[n + 1]`. The leaves follow the
    inner nodes, and leaf `l` stands for `labels[twins[l]:twins[l + 1]]`: in a long tail, half the
    labels can have the very documents of another, and so its model. Column `n - 1` of `weights`
    (features + 1, nodes - 1) is the model of node `n` given its parent.
    """

    children: np.ndarray
    labels: np.ndarray
    twins: np.ndarray
    weights: csr_array

    @classmethod
    def fit(
        cls,
        matrix: csr_array,
        targets: csr_array,
        options: TreeOptions,
        seed: int,
        scratch: Path | None = None,
    ) -> Self:
        """`targets` is (documents, labels). Documents and labels without entries are left out."""
        members = targets.T.tocsr()
        labels = np.flatnonzero(np.diff(members.indptr))
        marks = job_random(0).integers(1 << 64, size=members.shape[1], dtype=np.uint64)
        sums = np.add.reduceat(marks[members.indices], members.indptr[labels])
        _, firsts, sets = np.unique(sums, return_index=True, return_inverse=True)
        members, width = members[labels[firsts]], options.width_for(matrix.nnz)
        halvings = min(halvings_for(len(labels), width), len(firsts).bit_length() - 1)
        clusters = cluster_labels(matrix, members, halvings, seed)
        order = np.concatenate(clusters)

        # Each depth as bounds in `order`. The halvings are shared evenly among the depths.
        bounds = np.cumsum([0, *map(len, clusters)])
        depths = -(-halvings // (width.bit_length() - 1))
        steps = np.linspace(halvings, 0, depths + 1).round().astype(int)
        layers = [*(bounds[:: 1 << step] for step in steps), np.arange(len(order) + 1)]
        sizes = [np.diff(np.searchsorted(lower, upper)) for upper, lower in pairwise(layers)]
        children = np.cumsum(np.concatenate([[1], *sizes]), dtype=np.int32)

        members = members[order]
        jobs = list(_sibling_jobs(layers, members, matrix.nnz / matrix.shape[0]))
        solve = partial(_solve_siblings, matrix, members, options, seed)
        solved = run_jobs(solve, enumerate(jobs), ahead=64, portable=True)
        title, costs = f"Training a tree of {len(labels):,} labels", [job[2] for job in jobs]
        blocks = chain.from_iterable(tracked(solved, title, "steps", costs))
        weights = by_feature(blocks, matrix.shape[1], scratch)
        leaves = np.argsort(order)[sets]
        labels = labels[np.argsort(leaves, kind="stable")].astype(np.int32)
        return cls(children, labels, np.bincount(leaves + 1).cumsum(dtype=np.int32), weights)

    def save(self, folder: Path) -> None:
        save_matrix(folder, [self.weights])
        save_arrays(folder, children=self.children, labels=self.labels, twins=self.twins)

    @classmethod
    def load(cls, folder: Path) -> Self:
        children, labels = load_array(folder, "children"), load_array(folder, "labels")
        twins = np.arange(len(labels) + 1, dtype=np.int32)  # Format 3 has a leaf for each label.
        if (folder / "twins.npy").exists():
            twins = load_array(folder, "twins")
        return cls(children, labels, twins, load_matrix(folder))

    def top(self, matrix: csr_array, k: int, beam: int) -> Scores:
        """The best `k` labels that a search keeping `beam` nodes at each depth reaches."""

        def job(span: slice) -> Scores:
            tree, rows = (self.children, self.labels, self.twins), (span.start, span.stop)
            return Scores(*search(buffers(matrix), rows, buffers(self.weights), tree, beam, k))

        return Scores.stack(list(run_jobs(job, spans(matrix.shape[0], DOCUMENTS_PER_JOB))))

    def score(self, matrix: csr_array, candidates: np.ndarray) -> np.ndarray:
        """The scores of `candidates` (documents, width); NaN for labels that are not leaves."""
        leaves = self._leaves.take(candidates + 1, mode="clip")
        jobs = spans(matrix.shape[0], DOCUMENTS_PER_JOB)
        paths = np.vstack(list(run_jobs(lambda s: self._climb(matrix[s], leaves[s]), jobs)))
        return np.where(leaves > 0, np.exp(paths), np.nan)

    def path_weights(self, label: int, features: np.ndarray) -> np.ndarray:
        """The weights of `features`, summed from the root to `label`. Zeros if it is no leaf."""
        nodes = list(filter(None, self._leaves.take([label + 1], mode="clip")))
        while nodes and (parent := self._parents[nodes[-1]]):
            nodes.append(parent)
        return self.weights[features][:, np.array(nodes, int) - 1].sum(axis=1)

    @cached_property
    def _leaves(self) -> np.ndarray:
        """The node of label `l` is at `l + 1`. It is 0 where there is none, as at both ends."""
        nodes, sizes = np.zeros(self.labels.max() + 3, np.int32), np.diff(self.twins)
        nodes[self.labels + 1] = np.arange(len(sizes)).repeat(sizes) + len(self.children) - 1
        return nodes

    @cached_property
    def _parents(self) -> np.ndarray:
        """The root is its own."""
        sizes = np.diff(self.children)
        return np.append(0, np.arange(len(sizes)).repeat(sizes)).astype(np.int32)

    def _climb(self, matrix: csr_array, nodes: np.ndarray) -> np.ndarray:
        """The sum of log chances from each of `nodes` up to the root."""
        paths = [nodes]
        while (parents := self._parents[paths[-1]]).any():
            paths.append(parents)
        found = chosen_margins(matrix, self.weights, np.hstack(paths) - 1)
        return sum(np.hsplit(log_chance(found), len(paths)), np.zeros(nodes.shape, np.float32))


def _sibling_jobs(
    layers: list[np.ndarray], members: csr_array, entries_per_document: float
) -> Iterator[tuple[slice, np.ndarray, int]]:
    """In node order: a parent's run of leaves, the bounds of some of its children, and their cost.

    A parent of few documents is one job, which lays them out once for all its children.
    """
    for upper, lower in pairwise(layers):
        for first, last in pairwise(np.searchsorted(lower, upper)):
            uses = members.indptr[lower[last]] - members.indptr[lower[first]]
            documents = min(uses, members.shape[1])
            step = LANES * max(int(ENTRIES_PER_JOB / (documents * entries_per_document + 1)), 1)
            for start in range(first, last, step):
                bounds = lower[start : min(start + step, last) + 1]
                yield slice(lower[first], lower[last]), bounds, documents * -(-len(bounds) // LANES)


def _solve_siblings(
    matrix: csr_array,
    members: csr_array,
    options: TreeOptions,
    seed: int,
    job: tuple[int, tuple[slice, np.ndarray, int]],
) -> list[Block]:
    """Train siblings on the documents that have any label under their parent."""
    number, (parent, bounds, _) = job
    under = np.zeros(matrix.shape[0], bool)
    under[members.indices[members.indptr[parent.start] : members.indptr[parent.stop]]] = True
    rows, entries = np.flatnonzero(under), members.indptr[bounds]
    positive = np.zeros((len(rows), len(bounds) - 1), bool)
    documents = members.indices[entries[0] : entries[-1]]
    siblings = np.repeat(np.arange(len(bounds) - 1), np.diff(entries))
    positive[np.searchsorted(rows, documents), siblings] = True
    return solve_squared_hinge(
        Problem.of(matrix, rows),
        positive,
        cost=options.cost,
        passes=options.passes,
        prune=options.prune,
        random=job_random(seed, number),
    )
