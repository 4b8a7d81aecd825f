"""A document's nearest training documents, and how much each should vote.

Votes come from a ridge regression on the neighbours alone. It comes close to one on the whole
corpus, since near copies share their vote, and it needs no documents × documents matrix.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.arrays import buffers
from patent_pipelines.compiled.best import admit, largest_few
from patent_pipelines.compiled.kernel import kernel
from patent_pipelines.parallel import run_jobs, spans
from patent_pipelines.scores import Scores

PENALTY = 0.7
TERMS_KEPT = 256
POSTINGS_READ = 60_000
"""For each query, from its weightiest term on. That bounds the work in any corpus."""
QUERIES_AT_ONCE, VECTORS_AT_ONCE = 256, 16384


@dataclass(frozen=True)
class Neighbours:
    """Each is (documents, k). `rows` are the training documents', or -1 where there are fewer."""

    rows: np.ndarray
    cosines: np.ndarray
    weights: np.ndarray

    @classmethod
    def by_terms(cls, queries: csr_array, kept: csr_array, postings: csr_array, k: int) -> Self:
        """`kept` is the `weightiest` of the training documents, and `postings` its transpose."""
        queries, parts = weightiest(queries), []
        for span in spans(queries.shape[0], QUERIES_AT_ONCE):
            rows = np.full((span.stop - span.start, k), -1, np.int32)
            grams = np.zeros((len(rows), k + 1, k + 1), np.float32)
            asked = queries.indptr[span.start : span.stop + 1], queries.indices, queries.data
            _search(asked, buffers(postings), kept.shape[0], rows)
            _grams(asked, buffers(kept), kept.shape[1], rows, grams)
            parts.append((rows, grams[:, 0, 1:].copy(), _ridge(grams[:, 1:, 1:], grams[:, 0, 1:])))
        return cls(*map(np.vstack, zip(*parts, strict=True)))

    @classmethod
    def by_vectors(cls, queries: np.ndarray, vectors: np.ndarray, k: int) -> Self:
        """An exact search among unit `vectors`, a block at a time."""
        parts, k = [], min(k, len(vectors))
        for span in spans(len(queries), QUERIES_AT_ONCE):
            blocks = [
                Scores.from_dense(np.arange(b.start, b.stop), queries[span] @ vectors[b].T, k)
                for b in spans(len(vectors), VECTORS_AT_ONCE)
            ]
            best = Scores.beside(blocks).top(k)
            near = vectors[best.labels]
            kernels = (np.exp(2 * (each - 1)) for each in (near @ near.mT, best.values))
            parts.append((best.labels, best.values, _ridge(*kernels)))
        return cls(*map(np.vstack, zip(*parts, strict=True)))

    def votes(self, labels: csr_array) -> tuple[csr_array, csr_array]:
        """(documents, labels) from 0 to 1: the regression's, and a soft maximum of the cosines."""
        documents, ranks = np.nonzero(self.rows >= 0)
        where = documents.astype(np.int32), self.rows[documents, ranks]
        shape = len(self.rows), labels.shape[0]
        fitted, nearest = (
            csr_array((values[documents, ranks], where), shape) @ labels
            for values in (self.weights, self.cosines.clip(0) ** 6)
        )
        fitted.data, nearest.data = fitted.data.clip(0, 1), nearest.data.clip(0, 1) ** (1 / 6)
        fitted.eliminate_zeros()
        return fitted, nearest

    def closeness(self) -> np.ndarray:
        """The mean cosine of the nearest few."""
        return np.sort(self.cosines, axis=1)[:, -10:].mean(axis=1)


def weightiest(matrix: csr_array) -> csr_array:
    """Each row's `TERMS_KEPT` largest entries, largest first."""
    lengths = np.minimum(np.diff(matrix.indptr), TERMS_KEPT)
    indptr = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    terms, values = np.empty(indptr[-1], np.int32), np.empty(indptr[-1], np.float32)

    def job(span: slice) -> None:
        rows = slice(span.start, span.stop + 1)
        _weightiest((matrix.indptr[rows], *buffers(matrix)[1:]), (indptr[rows], terms, values))

    list(run_jobs(job, spans(len(lengths), 4096)))
    return csr_array((values, terms, indptr), shape=matrix.shape)


def _ridge(grams: np.ndarray, kernels: np.ndarray) -> np.ndarray:
    penalised = grams + PENALTY * np.eye(grams.shape[1], dtype=np.float32)
    return np.linalg.solve(penalised, kernels[..., None])[..., 0]


@kernel
def _weightiest(matrix: tuple, kept: tuple) -> None:
    """The rows that are kept get unit length."""
    (indptr, terms, values), (bounds, kept_terms, kept_values) = matrix, kept
    for row in range(len(bounds) - 1):
        own, squares = values[indptr[row] : indptr[row + 1]], 0.0
        large = largest_few(own, TERMS_KEPT)
        order = large[np.argsort(-own[large])]
        for entry in range(bounds[row], bounds[row + 1]):
            source = indptr[row] + order[entry - bounds[row]]
            kept_terms[entry], kept_values[entry] = terms[source], values[source]
            squares += values[source] ** 2
        for entry in range(bounds[row], bounds[row + 1]):
            kept_values[entry] /= np.sqrt(squares)


@kernel
def _search(queries: tuple, postings: tuple, documents: int, rows: np.ndarray) -> None:
    (indptr, terms, values), (bounds, holders, weights) = queries, postings
    sums, touched = np.zeros(documents, np.float32), np.empty(documents + 1, np.int32)
    for query in range(len(rows)):
        count = read = 0
        for entry in range(indptr[query], indptr[query + 1]):
            start, stop = bounds[terms[entry]], bounds[terms[entry] + 1]
            if read and read + stop - start > POSTINGS_READ:
                continue
            read += stop - start
            for posting in range(start, stop):
                touched[count] = holder = holders[posting]
                count += sums[holder] == 0
                sums[holder] += values[entry] * weights[posting]
        best = np.zeros(rows.shape[1], np.float32)
        for holder in touched[:count]:
            if sums[holder] > best[-1]:
                admit(best, rows[query], sums[holder], holder)
            sums[holder] = 0


@kernel
def _grams(queries: tuple, kept: tuple, width: int, rows: np.ndarray, grams: np.ndarray) -> None:
    """The cosines among each query, which is member 0, and its neighbours.

    The entries that have a term form a chain, which starts at `last[term]` and ends at 0.
    """
    last, size = np.zeros(width, np.int32), grams.shape[1] * TERMS_KEPT + 1
    chain, held = np.empty((size, 3), np.int32), np.empty(size, np.float32)
    for query, gram in enumerate(grams):
        used = 1
        for member in range(len(gram)):
            row = rows[query, member - 1] if member else query
            if row < 0:
                break
            indptr, terms, values = kept if member else queries
            for entry in range(indptr[row], indptr[row + 1]):
                term, value = terms[entry], values[entry]
                link = last[term]
                chain[used, 0], chain[used, 1], chain[used, 2] = link, member, term
                held[used], last[term], used = value, used, used + 1
                while link:
                    gram[member, chain[link, 1]] += value * held[link]
                    link = chain[link, 0]
            for other in range(member):
                gram[other, member] = gram[member, other]
            gram[member, member] = 1
        for link in range(1, used):
            last[chain[link, 2]] = 0
