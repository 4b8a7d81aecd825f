"""Read a corpus's text once, then make features for any choice of training documents."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from patent_pipelines.arrays import save_arrays, save_matrix
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.errors import InputError
from patent_pipelines.features.cited import CitedCodes
from patent_pipelines.features.featuriser import FACTS, Featuriser, numbers_of
from patent_pipelines.progress import tracked
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.storage import scratch_in
from patent_pipelines.text.analyser import Analyser
from patent_pipelines.text.ngrams import Selection
from patent_pipelines.text.tfidf import Vocabulary


@dataclass(frozen=True)
class CountedCorpus:
    """`shards` pairs ascending rows of the corpus with the folder of their n-gram counts."""

    corpus: Corpus
    scheme: Scheme
    analyser: Analyser
    shards: list[tuple[np.ndarray, Path]]
    facts: pa.Table
    scratch: Path

    @classmethod
    def count(
        cls, corpus: Corpus, rows: np.ndarray, scheme: Scheme, analyser: Analyser, scratch: Path
    ) -> Self:
        shards, start = [], 0
        for counts in corpus.map(analyser.count, analyser.columns, rows, "Counting n-grams"):
            counts.save(folder := scratch / str(start))
            shards.append((rows[start : start + len(counts)], folder))
            start += len(counts)
        return cls(corpus, scheme, analyser, shards, corpus.table([*FACTS, scheme.system]), scratch)

    def fit(self, rows: np.ndarray, hidden: np.ndarray, citations: bool) -> Featuriser:
        """A featuriser that has read the text of `rows` alone.

        It knows the codes of the corpus and of its side files, less the publications of the rows
        where `hidden` is true.
        """
        options = self.analyser.options
        with scratch_in(self.scratch) as runs:
            selection = self._select(rows)
            vocabulary = Vocabulary.fit(selection, options.min_df, options.max_features, runs)
        if not len(vocabulary):
            raise InputError(
                f"No word occurs in {options.min_df} of the {len(rows)} training "
                "documents. Add documents, or lower ngrams.min_df."
            )
        known = self.corpus.known_codes(self.scheme.system, hidden)
        cited = CitedCodes.collect(known if citations else known[:0], self.scheme)
        return Featuriser(self.scheme, self.analyser, vocabulary, cited)

    def featurise(self, featuriser: Featuriser, parts: Mapping[Path, np.ndarray]) -> None:
        """Write the `Examples` of each set of ascending rows into its folder."""
        sublinear = self.analyser.options.sublinear_tf
        for folder, rows in parts.items():
            facts, selection = self.facts.take(rows), self._select(rows)
            blocks = featuriser.vocabulary.weigh(selection, sublinear)
            sizes = [len(own) for _, own in selection]
            save_matrix(folder / "ngrams", tracked(blocks, "Weighing n-grams", "documents", sizes))
            save_matrix(folder / "cites", [featuriser.cited.links(facts)])
            save_matrix(folder / "cited_labels", [featuriser.cited.labels])
            save_matrix(folder / "labels", [self.scheme.encode(facts[self.scheme.system])])
            save_arrays(folder, numbers=numbers_of(facts))

    def _select(self, rows: np.ndarray) -> Selection:
        wanted = np.zeros(len(self.corpus), bool)
        wanted[rows] = True
        return [(counts, np.flatnonzero(wanted[held])) for held, counts in self.shards]
