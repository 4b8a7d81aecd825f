"""A tree of linear models over clustered labels, searched with a beam."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Self

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from patent_pipelines.linear.clustering import balanced_clusters, halvings_for, label_vectors
from patent_pipelines.linear.margins import by_feature, margins
from patent_pipelines.linear.solvers import solve_squared_hinge
from patent_pipelines.options import Options
from patent_pipelines.parallel import job_random, run_jobs, spans
from patent_pipelines.scores import NO_LABEL, Scores

SIBLINGS_PER_JOB = 64
DOCUMENTS_PER_JOB = 256
TERMS_PER_LABEL = 256


class TreeOptions(Options):
    width: int | None = Field(default=None, ge=2)
    cost: float = Field(default=1.0, gt=0)
    passes: int = Field(default=4, ge=1)
    prune: float = Field(default=0.05, ge=0)
    beam: int = Field(default=10, ge=1)

    def width_for(self, entries: int) -> int:
        """The most children of a node. Wider is more accurate, and costs `entries` × width."""
        return self.width or int(np.clip(1e9 / (entries + 1), 128, 1024))


@dataclass(frozen=True)
class LabelTree:
    """Nodes are numbered breadth first from the root, 0, and every leaf is at the same depth.

    Inner node `n` has the children `children[n]` to `children[n + 1]`. The leaves follow the
    inner nodes and stand for `labels`, in order. Column `n - 1` of `weights` (features + 1,
    nodes - 1) is the model of node `n` given its parent.
    """

    children: np.ndarray
    labels: np.ndarray
    weights: csr_array

    @classmethod
    def fit(cls, matrix: csr_array, targets: csr_array, options: TreeOptions, seed: int) -> Self:
        """`targets` is (documents, labels). Documents and labels without entries are left out."""
        members = targets.T.tocsr()
        labels = np.flatnonzero(np.diff(members.indptr))
        members = members[labels]
        width = options.width_for(matrix.nnz)
        halvings = halvings_for(len(labels), width)
        clusters = [np.arange(len(labels))]
        if halvings:
            vectors = label_vectors(matrix, members, TERMS_PER_LABEL)
            clusters = balanced_clusters(vectors, halvings, seed)
        order = np.concatenate(clusters)

        # Each depth as bounds in `order`. The halvings are shared evenly among the depths.
        bounds = np.cumsum([0, *map(len, clusters)])
        depths = -(-halvings // (width.bit_length() - 1))
        steps = np.linspace(halvings, 0, depths + 1).round().astype(int)
        layers = [*(bounds[:: 1 << step] for step in steps), np.arange(len(labels) + 1)]
        sizes = [np.diff(np.searchsorted(lower, upper)) for upper, lower in pairwise(layers)]
        children = np.cumsum(np.concatenate([[1], *sizes]), dtype=np.int32)

        solve = partial(_solve_siblings, matrix, members[order], options, seed)
        weights = by_feature(run_jobs(solve, enumerate(_sibling_blocks(layers)), ahead=64))
        return cls(children, labels[order].astype(np.int32), weights)

    def top(self, matrix: csr_array, k: int, beam: int) -> Scores:
        """The best `k` labels that a search keeping `beam` nodes at each depth reaches."""
        jobs = spans(matrix.shape[0], DOCUMENTS_PER_JOB)
        return Scores.stack(list(run_jobs(lambda s: self._search(matrix[s], k, beam), jobs)))

    def score(self, matrix: csr_array, candidates: np.ndarray) -> np.ndarray:
        """The scores of `candidates` (documents, width); NaN for labels that are not leaves."""
        leaf_of = np.zeros(max(self.labels.max(), candidates.max(initial=0)) + 2, np.int32)
        leaf_of[self.labels] = np.arange(len(self.labels)) + len(self.children) - 1
        leaves = leaf_of[candidates]
        jobs = spans(matrix.shape[0], DOCUMENTS_PER_JOB)
        paths = np.vstack(list(run_jobs(lambda s: self._climb(matrix[s], leaves[s]), jobs)))
        return np.where(leaves > 0, np.exp(paths), np.nan)

    def path_weights(self, label: int, features: np.ndarray) -> np.ndarray:
        """The weights of `features`, summed from the root to `label`. Zeros if it is no leaf."""
        nodes = list(np.flatnonzero(self.labels == label) + len(self.children) - 1)
        while nodes and (parent := np.searchsorted(self.children, nodes[-1], "right") - 1) > 0:
            nodes.append(parent)
        return self.weights[features][:, np.array(nodes, int) - 1].sum(axis=1)

    def _search(self, matrix: csr_array, k: int, beam: int) -> Scores:
        count, first_leaf = matrix.shape[0], len(self.children) - 1
        nodes, paths = np.zeros((count, 1), np.int32), np.zeros((count, 1), np.float32)
        leftmost = 0
        while leftmost < first_leaf:
            if nodes.shape[1] > beam:
                best = np.sort(np.argpartition(paths, -beam, axis=1)[:, -beam:], axis=1)
                nodes, paths = (np.take_along_axis(array, best, 1) for array in (nodes, paths))
            # A parent with fewer children than the widest leaves gaps, at minus infinity.
            starts, ends = (self.children.take(nodes + side, mode="clip") for side in (0, 1))
            ends = np.where(paths > -np.inf, ends, starts)
            width = int((ends - starts).max(initial=1))
            found = margins(matrix, self.weights, starts - 1, ends - 1, width)
            nodes = starts[..., None] + np.arange(width, dtype=np.int32)
            paths = np.where(
                nodes < ends[..., None], paths[..., None] + _log_chance(found), -np.inf
            )
            nodes, paths = (a.reshape(count, starts.shape[1] * width) for a in (nodes, paths))
            leftmost = self.children[leftmost]
        leaves = Scores.from_dense(nodes - first_leaf, paths, k)
        labels = np.where(leaves.listed, self.labels[leaves.labels], NO_LABEL)
        return Scores(labels, np.exp(leaves.values))

    def _climb(self, matrix: csr_array, nodes: np.ndarray) -> np.ndarray:
        """The sum of log chances from each of `nodes` up to the root."""
        order = np.argsort(nodes, axis=1)
        nodes = np.take_along_axis(nodes, order, 1)
        paths = np.zeros(nodes.shape, np.float32)
        while nodes.any():
            # A node that several candidates share is computed for the first of them.
            first = np.diff(nodes, axis=1, prepend=0) > 0
            found = margins(matrix, self.weights, nodes - 1, nodes - 1 + first, 1)[..., 0]
            source = np.maximum.accumulate(first * np.arange(nodes.shape[1]), axis=1)
            paths += _log_chance(np.take_along_axis(found, source, 1))
            nodes = (np.searchsorted(self.children, nodes, "right") - 1).clip(0)
        return np.take_along_axis(paths, np.argsort(order, axis=1), 1)


def _log_chance(margin: np.ndarray) -> np.ndarray:
    """A margin as the log of a chance, so that a path's score is a product as in Parabel.

    The sigmoid's slope and shift are tuned for micro-F1. Calibration comes later, after ranking.
    """
    return -np.log1p(np.exp(np.minimum(-4 * (margin + 0.3), 80)))


def _sibling_blocks(layers: list[np.ndarray]) -> Iterator[tuple[slice, np.ndarray]]:
    """In node order: a parent's run of leaves, and the bounds of some of its children."""
    for upper, lower in pairwise(layers):
        edges = np.searchsorted(lower, upper)
        for first, last in pairwise(edges):
            for start in range(first, last, SIBLINGS_PER_JOB):
                stop = min(start + SIBLINGS_PER_JOB, last)
                yield slice(lower[first], lower[last]), lower[start : stop + 1]


def _solve_siblings(
    matrix: csr_array,
    members: csr_array,
    options: TreeOptions,
    seed: int,
    job: tuple[int, tuple[slice, np.ndarray]],
) -> csr_array:
    """Train siblings on the documents that have any label under their parent."""
    number, (parent, bounds) = job
    under = np.zeros(matrix.shape[0], bool)
    under[members.indices[members.indptr[parent.start] : members.indptr[parent.stop]]] = True
    rows = np.flatnonzero(under)
    entries = members.indptr[bounds]
    documents = members.indices[entries[0] : entries[-1]]
    positive = np.zeros((len(rows), len(bounds) - 1), bool)
    siblings = np.repeat(np.arange(len(bounds) - 1), np.diff(entries))
    positive[np.searchsorted(rows, documents), siblings] = True
    return solve_squared_hinge(
        matrix,
        rows,
        positive,
        cost=options.cost,
        passes=options.passes,
        prune=options.prune,
        random=job_random(seed, number),
    )
