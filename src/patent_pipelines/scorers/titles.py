"""How many of a document's words a symbol's title has. It needs no training example."""

from copy import copy
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.arrays import buffers, load_array, load_matrix, save_arrays, save_matrix
from patent_pipelines.compiled.best import admit
from patent_pipelines.compiled.kernel import kernel
from patent_pipelines.features.batch import Batch
from patent_pipelines.features.training import Material
from patent_pipelines.options import Options
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import DEPTHS, Level
from patent_pipelines.scheme.titles import INHERITED
from patent_pipelines.scorers.base import Scorer
from patent_pipelines.scores import NO_LABEL, Scores, look_up
from patent_pipelines.text.ngrams import Counts
from patent_pipelines.text.tfidf import Vocabulary

_SUBCLASS, _SUBGROUP = DEPTHS.index("subclass"), DEPTHS.index("subgroup")
_ARRAYS = ("order", "parents", "scales", "places", "log_odds")
SUBGROUPS_KEPT = 20


class TitleOptions(Options):
    enabled: bool = True


class TitleScorer(Scorer):
    """A subgroup scores the cosine with its title and its ancestors'. Others take the best below.

    Labels are renumbered by depth, so that one pass carries scores down the tree: `order_[n]` is
    the label in place `n`, and `places_` is the inverse. The vocabulary is the titles' own.
    """

    kind = "titles"
    options: TitleOptions

    def applies(self, examples: Material) -> bool:
        return len(examples.titles.keys) > 0

    def fit(self, examples: Material) -> Self:
        return self.index(examples.batch.scheme, examples.titles).refitted(examples)

    def index(self, scheme: Scheme, titles: Counts) -> Self:
        """All that it needs in order to score."""
        lineage = scheme.lineage(INHERITED, "subclass")
        order = np.lexsort((np.diff(lineage.indptr), scheme.depths)).astype(np.int32)
        self.order_, self.places_ = order, np.argsort(order).astype(np.int32)
        parents = self.places_[scheme.labels["parent"].to_numpy()]
        self.parents_ = np.where(scheme.depths > _SUBCLASS, parents, -1)[order].astype(np.int32)
        self.vocabulary_ = Vocabulary.fit([(titles, order)], 1)
        (terms,) = self.vocabulary_.weigh([(titles, order)], sublinear=True)
        self.postings_ = terms.T.tocsr()
        # The length of the summed vector, were no two titles of a path to share a term.
        squares = lineage.power(2) @ (np.diff(titles.bounds) > 0)
        self.scales_ = 1 / np.sqrt(np.maximum(squares, 1), dtype=np.float32)[order]
        self.log_odds_ = np.zeros(len(self.vocabulary_), np.float32)
        return self

    def refitted(self, examples: Material) -> Self:
        """`log_odds_` sets a term's use in the training labels' titles against its use in all."""
        scheme, counts = examples.batch.scheme, examples.labels.sum(axis=0)
        deepest = scheme.depths == scheme.depths[counts > 0].max()
        weights = np.array([counts * deepest, deepest]) @ scheme.lineage(INHERITED, "subclass")
        uses = self.postings_ @ weights.T[self.order_]
        taught, anywhere = (uses / np.maximum(uses.sum(axis=0), 1e-9)).T
        fitted = copy(self)
        fitted.log_odds_ = np.log(
            0.1 + 0.9 * taught / np.maximum(anywhere, 1e-12), dtype=np.float32
        )
        return fitted

    def top(self, batch: Batch, level: Level, k: int) -> Scores:
        upper, subgroups = self._survey(batch)
        if level == "subgroup":
            return subgroups.top(k // 2)
        labels = batch.scheme.of_level(level)
        found = upper[:, self.places_[labels]]
        return Scores.from_dense(labels, np.where(found > 0, found, -np.inf), k // 2)

    def score(self, batch: Batch, level: Level, candidates: np.ndarray) -> dict[str, np.ndarray]:
        places = np.where(candidates == NO_LABEL, 0, self.places_[candidates])
        if level == "subgroup":
            found = _climb(self._queries(batch), self._tree, places)
        else:
            found = np.take_along_axis(self._survey(batch)[0], places, 1)
        return {self.kind: np.where(candidates == NO_LABEL, np.nan, found.clip(0, 1))}

    def familiarity(self, batch: Batch) -> list[np.ndarray]:
        """Whether the document's terms are those of the fields that training covers."""
        indptr, terms, values = self._queries(batch)
        return [
            csr_array((values, terms, indptr), (len(batch), len(self.log_odds_))) @ self.log_odds_
        ]

    def weights_of(
        self, batch: Batch, row: int, label: int, keys: np.ndarray, vocabulary: Vocabulary
    ) -> np.ndarray:
        places, columns = self.vocabulary_.columns(keys)
        path, found = [self.places_[label]], np.zeros(len(keys))
        while (parent := self.parents_[path[-1]]) >= 0:
            path.append(parent)
        weights = look_up(self.postings_[columns], np.tile(path, (len(columns), 1)))
        found[places] = self.vocabulary_.idf[columns] * (
            weights @ INHERITED ** np.arange(len(path))
        )
        return found

    def _survey(self, batch: Batch) -> tuple[np.ndarray, Scores]:
        """The scores of all the places above subgroups, and the best subgroups."""

        def survey() -> tuple[np.ndarray, Scores]:
            upper = np.zeros((len(batch), (batch.scheme.depths < _SUBGROUP).sum()), np.float32)
            places = np.full((len(batch), SUBGROUPS_KEPT), -1, np.int32)
            values = np.zeros(places.shape, np.float32)
            _sweep(self._queries(batch), self._tree, upper, places, values)
            return upper, Scores(np.where(places < 0, NO_LABEL, self.order_[places]), values)

        return batch.once(self, survey)

    def _queries(self, batch: Batch) -> tuple[np.ndarray, ...]:
        def weigh() -> tuple[np.ndarray, ...]:
            (terms,) = self.vocabulary_.weigh([(batch.counted, np.arange(len(batch)))], True)
            return buffers(terms)

        return batch.once((self, "queries"), weigh)

    @property
    def _tree(self) -> tuple:
        return *buffers(self.postings_), self.parents_, self.scales_, np.float32(INHERITED)

    def save(self, folder: Path) -> None:
        save_matrix(folder, [self.postings_])
        self.vocabulary_.save(folder)
        save_arrays(folder, **{name: getattr(self, f"{name}_") for name in _ARRAYS})

    def load(self, folder: Path, levels: tuple[Level, ...]) -> Self:
        self.postings_, self.vocabulary_ = load_matrix(folder), Vocabulary.load(folder)
        self.order_, self.parents_, self.scales_, self.places_, self.log_odds_ = (
            load_array(folder, name) for name in _ARRAYS
        )
        return self


@kernel
def _own_cosines(queries: tuple, query: int, tree: tuple, found: np.ndarray) -> None:
    (indptr, terms, values), (bounds, places, weights) = queries, tree[:3]
    found[:] = 0
    for entry in range(indptr[query], indptr[query + 1]):
        for posting in range(bounds[terms[entry]], bounds[terms[entry] + 1]):
            found[np.uint32(places[posting])] += values[entry] * weights[posting]


@kernel
def _sweep(
    queries: tuple, tree: tuple, upper: np.ndarray, places: np.ndarray, values: np.ndarray
) -> None:
    (parents, scales, inherited), first_subgroup = tree[3:], upper.shape[1]
    found, tops = np.empty(len(parents), np.float32), np.arange(len(parents)).astype(np.uint32)
    for place in range(first_subgroup, len(parents)):
        tops[place] = tops[parents[place]]
    for query, above in enumerate(upper):
        _own_cosines(queries, query, tree, found)
        least = np.float32(0)
        for place in range(len(parents)):
            if parents[place] >= 0:
                found[place] += inherited * found[np.uint32(parents[place])]
            value = found[place] * scales[place]
            above[tops[place]] = max(above[tops[place]], value)
            if value > least and place >= first_subgroup:
                admit(values[query], places[query], value, place)
                least = values[query, -1]
        for place in range(first_subgroup):
            if parents[place] >= 0:
                above[parents[place]] = max(above[parents[place]], above[place])


@kernel
def _climb(queries: tuple, tree: tuple, places: np.ndarray) -> np.ndarray:
    parents, scales, inherited = tree[3:]
    own, found = np.empty(len(parents), np.float32), np.zeros(places.shape, np.float32)
    for query in range(len(places)):
        _own_cosines(queries, query, tree, own)
        for column, place in enumerate(places[query]):
            weight = scales[place]
            while place >= 0:
                found[query, column] += weight * own[place]
                place, weight = parents[place], weight * inherited
    return found
