"""Why a symbol was suggested: phrases, similar training patents and cited patents."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from patent_pipelines.features.batch import Batch
from patent_pipelines.features.featuriser import Featuriser
from patent_pipelines.scorers.panel import Panel
from patent_pipelines.text.ngrams import Counts

SHOWN = 5
CHARACTERS_READ = 2000
"""Of each field."""
_WORD = re.compile(r"[^\W_]{2,}")
_LISTS = pa.list_(pa.string())
COLUMNS = pa.schema({"phrases": _LISTS, "similar_patents": _LISTS, "cited_with_symbol": _LISTS})


@dataclass(frozen=True)
class Explainer:
    """Of the `documents` that became `batch`."""

    featuriser: Featuriser
    panel: Panel
    documents: pa.Table
    batch: Batch

    def explain(self, rows: np.ndarray, labels: np.ndarray) -> pa.Table:
        """`COLUMNS` for each pair of a document's row and a label."""
        phrases = {row: self._phrases(row) for row in np.unique(rows).tolist()}
        found = [
            [
                self._weightiest(row, label, *phrases[row]),
                self._similar(row, label),
                self._cited(row, label),
            ]
            for row, label in zip(rows.tolist(), labels.tolist(), strict=True)
        ]
        return pa.table([[each[n] for each in found] for n in range(len(COLUMNS))], schema=COLUMNS)

    def _phrases(self, row: int) -> tuple[list[str], Counts]:
        """The document's words and pairs of words as written, each with its n-grams."""
        document = self.documents[row : row + 1].to_pylist()[0]
        spelled = []
        for field in self.featuriser.analyser.fields:
            words = list(_WORD.finditer(text := (document[field] or "")[:CHARACTERS_READ]))
            spelled += [word[0] for word in words]
            pairs = (text[a.start() : b.end()] for a, b in pairwise(words))
            spelled += [pair for pair in pairs if not re.search(r"[^\w -]", pair)]
        spelled = list(dict.fromkeys(spelled))
        return spelled, self.featuriser.analyser.count_texts(
            pa.array(spelled, pa.string()), document["lang"]
        )

    def _weightiest(self, row: int, label: int, spelled: list[str], counts: Counts) -> list[str]:
        """A phrase weighs what its n-grams add to the label's scores. No word is shown twice."""
        weights, sizes = np.zeros(len(counts.keys)), np.diff(counts.bounds)
        for scorer in self.panel.scorers.values():
            own = scorer.weights_of(self.batch, row, label, counts.keys, self.featuriser.vocabulary)
            weights += own / max(own.max(initial=0), 1e-9)
        phrase = np.arange(len(spelled)).repeat(sizes)
        totals = np.bincount(phrase, weights, len(spelled))
        # A pair is shown only if both words and the pair itself count for the label.
        whole = np.bincount(phrase, weights <= 0, len(spelled)) == 0
        chosen: list[str] = []
        used: set[int] = set()
        for number in np.lexsort((np.array(list(map(len, spelled))), -totals)):
            keys = set(counts.keys[counts.bounds[number] : counts.bounds[number + 1]].tolist())
            if keys and whole[number] and used.isdisjoint(keys) and len(chosen) < SHOWN:
                chosen.append(spelled[number])
                used |= keys
        return chosen

    def _similar(self, row: int, label: int) -> list[str]:
        found = (s.similar(self.batch, row, label) for s in self.panel.scorers.values())
        return [patent for patents in found for patent in patents][:SHOWN]

    def _cited(self, row: int, label: int) -> list[str]:
        cites, cited = self.batch.cites, self.featuriser.cited
        patents = cites.indices[cites.indptr[row] : cites.indptr[row + 1]]
        if not len(patents):
            return []
        carrying = cited.labels[patents, np.full(len(patents), label)] > 0
        return cited.keys.iloc[patents[carrying][:SHOWN]].tolist()
