"""Learn a vector for each label of a level, seen or not, that matches its documents' vectors.

A label's vector is a learned linear map of its titles' vector, plus a free vector for itself and
for each of its ancestors that has a training document. The loss is a sampled softmax.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from patent_pipelines.compiled.kernel import fast_kernel
from patent_pipelines.linear.adam import Adam
from patent_pipelines.linear.vectors import unit
from patent_pipelines.parallel import spans
from patent_pipelines.progress import tracked
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scheme.titles import INHERITED

SHARPNESS = np.float32(12)
DOCUMENTS_PER_STEP = 256
RIVALS = 800
"""In a step, about this many siblings of the true labels are drawn, and as many other labels."""
MAP_RATE, FREE_RATE, DAMPING = 1.5e-3, 0.16, 1.0
DROPOUT, BIAS = 0.1, 0.5
EPOCHS, FEWEST_STEPS, MOST_STEPS = 6, 80, 3000
LABELS_AT_ONCE = 16384


def with_bias(vectors: np.ndarray) -> np.ndarray:
    return np.column_stack([vectors, np.full(len(vectors), BIAS, np.float32)])


class Matching:
    """`titles` has a vector for each of `labels`, from the titles above it and those below it."""

    def __init__(self, scheme: Scheme, level: Level, own: np.ndarray) -> None:
        """`own` has a unit vector for each of the scheme's titles, and zeros for a missing one."""
        titled = own.any(axis=1)
        mean = own.sum(axis=0, dtype=np.float32) / max(int(titled.sum()), 1)
        self.scheme, self.labels = scheme, scheme.of_level(level)
        self.parents = scheme.above(level, self.labels)
        above = scheme.lineage(INHERITED, "subclass")
        below = above.T.tocsr()

        def centred(weights: csr_array) -> np.ndarray:
            return unit(weights @ own - np.outer(weights @ titled, mean))

        self.titles = np.empty((len(self.labels), own.shape[1]), np.float32)
        for span in spans(len(self.labels), LABELS_AT_ONCE):
            labels = self.labels[span]
            self.titles[span] = unit(centred(above[labels]) + centred(below[labels]))

    def train(self, documents: np.ndarray, gold: csr_array, seed: int) -> Iterator[np.ndarray]:
        """Blocks of (labels, width + 1), whose products `with_bias` documents are the logits."""
        targets, lineage = gold[:, self.labels], self.scheme.lineage(highest="class")[self.labels]
        lineage = lineage[:, np.flatnonzero(targets.sum(axis=0) @ lineage)]
        mapping = np.eye(documents.shape[1], dtype=np.float32)
        free = np.zeros((lineage.shape[1], len(mapping) + 1), np.float32)
        random = np.random.default_rng(seed)
        batches = _batches(np.flatnonzero(np.diff(targets.indptr)), random)
        adam, squares = Adam([mapping], len(batches)), np.full(len(free), DAMPING, np.float32)
        title = f"Matching {len(self.labels):,} labels"
        for step, rows in enumerate(tracked(batches, title, "steps", [1] * len(batches))):
            kept = random.random((len(rows), len(mapping)), np.float32) > DROPOUT
            plain, true = documents[rows] * kept / np.float32(1 - DROPOUT), targets[rows].tocoo()
            drawn, log_chances = self._draw(true.col, random)
            titles, shared, biased = self.titles[drawn], lineage[drawn], with_bias(plain)
            logits = plain @ mapping @ titles.T + biased @ (shared @ free).T
            # A document with many labels counts more, but not in proportion.
            weights = np.sqrt(np.bincount(true.row), dtype=np.float32)
            errors = softmax(SHARPNESS * logits - log_chances, axis=1) * weights[:, None]
            errors[true.row, np.searchsorted(drawn, true.col)] -= 1 / weights[true.row]
            adam.step([plain.T @ (errors @ titles)], MAP_RATE)
            users, rate = shared.tocsc(), np.float32(FREE_RATE * (1 - step / len(batches)))
            _adagrad(free, squares, users.indptr, users.indices, errors.T @ biased, rate)
        for span in spans(len(self.labels), LABELS_AT_ONCE):
            vectors = lineage[span] @ free
            vectors[:, :-1] += self.titles[span] @ mapping.T
            yield SHARPNESS * vectors

    def direction(self, gold: csr_array) -> np.ndarray:
        """Fisher's discriminant between the titles of the labels in `gold` and all the titles."""
        counts, mean = gold.sum(axis=0)[self.labels], self.titles.mean(axis=0)
        spread = np.cov(self.titles.T, bias=True) + 1e-3 * np.eye(len(mean))
        found = np.linalg.solve(spread, counts @ self.titles / counts.sum() - mean)
        return found.astype(np.float32)

    def _draw(self, true: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Ascending positions in `labels`, all of `true` among them, and their log chances."""
        near = np.isin(self.parents, self.parents[true], kind="table")
        chances = np.minimum(RIVALS / len(near) + RIVALS / near.sum() * near, 1)
        chances[true] = 1
        (drawn,) = np.nonzero(random.random(len(near)) < chances)
        return drawn, np.log(chances[drawn], dtype=np.float32)


def _batches(rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    size = min(DOCUMENTS_PER_STEP, len(rows))
    steps = int(np.clip(EPOCHS * len(rows) // size, FEWEST_STEPS, MOST_STEPS))
    epochs = [random.permutation(rows) for _ in range(-(-steps * size // len(rows)))]
    return np.concatenate(epochs)[: steps * size].reshape(steps, size)


@fast_kernel
def _adagrad(
    free: np.ndarray,
    squares: np.ndarray,
    bounds: np.ndarray,
    users: np.ndarray,
    gradients: np.ndarray,
    rate: np.float32,
) -> None:
    """Move each row of `free` against the summed `gradients` of its `users`, at its own rate."""
    total = np.empty(free.shape[1], np.float32)
    for row in range(len(free)):
        if bounds[row] == bounds[row + 1]:
            continue
        total[:] = 0
        for user in users[bounds[row] : bounds[row + 1]]:
            for n in range(len(total)):
                total[n] += gradients[user, n]
        square = np.float32(0)
        for n in range(len(total)):
            square += total[n] * total[n]
        squares[row] += square
        stride = rate / np.sqrt(squares[row])
        for n in range(len(total)):
            free[row, n] -= stride * total[n]
