"""The scorers' evidence on held-out documents, gathered just as it will be for new ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, vstack

from patent_pipelines.features.batch import Batch
from patent_pipelines.features.featuriser import Featuriser
from patent_pipelines.features.reduced import foreign, incomplete
from patent_pipelines.ranking.base import Validation
from patent_pipelines.ranking.cutoffs import Cutoff
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scorers.panel import Panel
from patent_pipelines.scores import Evidence

WHOLE, INCOMPLETE, FOREIGN = range(3)


@dataclass(frozen=True)
class Hearing:
    """A row is a document or a copy: `states` says which, and `sources` numbers the documents.

    `expected` is what each level's cut-off expects of a row.
    """

    evidence: dict[Level, Evidence]
    expected: dict[Level, np.ndarray]
    gold: dict[Level, csr_array]
    sources: np.ndarray
    states: np.ndarray

    def at(self, level: Level) -> Validation:
        return Validation(self.evidence[level], self.gold[level], self.expected[level])

    @classmethod
    def join(cls, parts: Iterable[Sequence[Self]]) -> Self:
        """Each of `parts` is a batch of documents, then its copies."""
        every: list[Self] = []
        sources, start = [], 0
        for part in parts:
            every += part
            sources += [each.sources + start for each in part]
            start += len(part[0].sources)
        levels = every[0].evidence
        return cls(
            {level: Evidence.stack([each.evidence[level] for each in every]) for level in levels},
            {level: np.concatenate([each.expected[level] for each in every]) for level in levels},
            {level: vstack([each.gold[level] for each in every], "csr") for level in levels},
            np.concatenate(sources),
            np.concatenate([each.states for each in every]),
        )


@dataclass(frozen=True)
class Examiner:
    """Everything here has seen the same examples, and not the documents that it hears."""

    featuriser: Featuriser
    panel: Panel
    priors: np.ndarray
    cutoffs: dict[Level, Cutoff]
    candidates: int
    seed: int

    def hear(self, documents: pa.Table) -> list[Hearing]:
        featuriser, scheme = self.featuriser, self.featuriser.scheme
        gold = scheme.encode(documents[scheme.system])

        def heard(batch: Batch, rows: np.ndarray, state: int) -> Hearing:
            evidence = self.panel.consult(batch, list(self.cutoffs), self.candidates, self.priors)
            expected = {level: cutoff.expect(batch) for level, cutoff in self.cutoffs.items()}
            true = {level: scheme.at(level, gold[rows]) for level in evidence}
            return Hearing(evidence, expected, true, rows, np.full(len(rows), state))

        reduced, rows = incomplete(documents, featuriser.analyser.fields, self.seed)
        versions = [
            (featuriser.transform(documents), np.arange(len(documents)), WHOLE),
            (featuriser.transform(reduced), rows, INCOMPLETE),
            (*foreign(documents, featuriser, self.seed), FOREIGN),
        ]
        return [heard(*version) for version in versions if len(version[1])]
