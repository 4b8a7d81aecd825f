"""One level's predictions beside the true codes, and the figures that follow from them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.sparse import csr_array

from patent_pipelines.metrics import (
    Ratios,
    calibration_error,
    label_counts,
    label_events,
    pooled,
    ranking_ratios,
    reliability,
    set_metrics,
)
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scores import NO_LABEL, look_up

FREQUENCY_BANDS = {"unseen": 0, "1-4": 1, "5-19": 5, "20-99": 20, "100+": 100}
RESAMPLES, CONFUSIONS = 200, 10


@dataclass(frozen=True)
class Answers:
    """Only documents with a code at the level. `first` is the label of the first such code.

    `ranked` and `selected` are (documents, ranks). `chances` are those of the first rank.
    """

    scheme: Scheme
    ranked: np.ndarray
    selected: np.ndarray
    chances: np.ndarray
    gold: csr_array
    first: np.ndarray

    @classmethod
    def of(cls, rows: pd.DataFrame, codes: pa.ChunkedArray, scheme: Scheme, level: Level) -> Self:
        """`rows` are predictions whose `document` is a position in the true `codes`."""
        rows = rows[rows.level == level]
        ranked = np.full((len(codes), rows["rank"].max()), NO_LABEL, np.int32)
        selected, chances = np.zeros(ranked.shape, bool), np.zeros(ranked.shape)
        at = rows.document.to_numpy(), rows["rank"].to_numpy() - 1
        ranked[at] = scheme.numbers(level, rows.symbol.tolist())
        selected[at], chances[at] = rows.selected, rows.probability
        deep = [
            [s for s in own or () if level == "subclass" or "/" in s] for own in codes.to_pylist()
        ]
        firsts = pa.chunked_array([[own[:1] for own in deep]], codes.type)
        gold, first = (scheme.at(level, scheme.encode(each)) for each in (codes, firsts))
        kept = np.flatnonzero(np.diff(gold.indptr))
        return cls(
            scheme, ranked[kept], selected[kept], chances[kept, 0], gold[kept], first.indices
        )

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, rows: np.ndarray) -> Self:
        arrays = self.ranked, self.selected, self.chances, self.gold, self.first
        return type(self)(self.scheme, *(array[rows] for array in arrays))

    @property
    def right(self) -> np.ndarray:
        """(documents,): whether the first suggestion is true."""
        return look_up(self.gold, self.ranked[:, :1])[:, 0] > 0

    def figures(self) -> dict[str, float]:
        return {
            "documents": len(self),
            **pooled(self._ratios()),
            **set_metrics(label_counts(self.ranked, self.selected, self.gold)),
            "calibration_error": calibration_error(reliability(self.chances, self.right)),
        }

    def intervals(self) -> dict[str, list[float]]:
        """95%: each figure ± 1.96 of its deviations over resamples of the documents.

        Percentiles would miss the macro figures, since every resample loses some rare labels.
        """
        events, ratios = label_events(self.ranked, self.selected, self.gold), self._ratios()
        used = np.unique(np.concatenate([labels for _, labels in events]))
        events = [(documents, np.searchsorted(used, labels)) for documents, labels in events]
        random, samples = np.random.default_rng(0), []
        for _ in range(RESAMPLES):
            drawn = np.bincount(random.integers(len(self), size=len(self)), minlength=len(self))
            counts = [np.bincount(labels, drawn[rows], len(used)) for rows, labels in events]
            samples.append(pooled(ratios, drawn) | set_metrics(np.array(counts)))
        figures, margins = self.figures(), 1.96 * pd.DataFrame(samples).std()
        return {
            name: [max(figures[name] - margin, 0), min(figures[name] + margin, 1)]
            for name, margin in margins.items()
        }

    def by_section(self) -> dict[str, dict[str, float]]:
        """A document is of its first code's section."""
        sections = self.scheme.ancestors[self.first, 0]
        found = {
            self._symbol(section): self[np.flatnonzero(sections == section)].figures()
            for section in np.unique(sections)
        }
        return dict(sorted(found.items()))

    def by_frequency(self, frequencies: np.ndarray) -> dict[str, dict[str, float]]:
        """Set metrics, and R@5, of the labels with a given number of training documents."""
        bands = np.digitize(frequencies, list(FREQUENCY_BANDS.values())) - 1
        counts = label_counts(self.ranked, self.selected, self.gold)
        shown = label_counts(self.ranked, np.arange(self.ranked.shape[1]) < 5, self.gold)[0]
        return {
            name: {
                "true_labels": int(true),
                "r_at_5": float(shown[bands == band].sum() / true),
                **set_metrics(counts[:, bands == band]),
            }
            for band, name in enumerate(FREQUENCY_BANDS)
            if (true := counts[2, bands == band].sum())
        }

    def confusions(self) -> list[dict[str, Any]]:
        """The commonest pairs of a first true label and a wrong first suggestion."""
        wrong, titles = ~self.right & (self.ranked[:, 0] != NO_LABEL), self.scheme.labels["title"]
        pairs = Counter(
            zip(self.first[wrong].tolist(), self.ranked[wrong, 0].tolist(), strict=True)
        )
        return [
            {
                "true": self._symbol(true),
                "true_title": titles[true].as_py(),
                "suggested": self._symbol(suggested),
                "suggested_title": titles[suggested].as_py(),
                "documents": count,
            }
            for (true, suggested), count in pairs.most_common(CONFUSIONS)
        ]

    def _ratios(self) -> Ratios:
        first = self.ranked[:, 0] == self.first, np.ones(len(self))
        return ranking_ratios(self.ranked, self.gold) | {"first_symbol_hit": first}

    def _symbol(self, label: int) -> str:
        return self.scheme.labels["symbol"][label].as_py()
