"""Everything that is fitted in order to turn documents into a `Batch`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from patent_pipelines.features.batch import NUMBERS, Batch
from patent_pipelines.features.cited import CitedCodes
from patent_pipelines.features.excerpts import EXCERPTER, Excerpter, Texts
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.storage import read_json, write_json
from patent_pipelines.text.analyser import Analyser
from patent_pipelines.text.tfidf import Vocabulary

FACTS = ("id", "cites", *NUMBERS)
"""The columns, other than text, that features come from."""


@dataclass(frozen=True)
class Featuriser:
    scheme: Scheme
    analyser: Analyser
    vocabulary: Vocabulary
    cited: CitedCodes
    excerpter: Excerpter | None = None

    @property
    def columns(self) -> list[str]:
        return [*FACTS, *self.analyser.columns]

    def transform(self, documents: pa.Table) -> Batch:
        """`documents` has the corpus's `columns`."""
        counts = self.analyser.count(documents)
        selection = [(counts, np.arange(len(documents)))]
        (ngrams,) = self.vocabulary.weigh(selection, self.analyser.options.sublinear_tf)
        facts = self.cited.links(documents), self.cited.labels, numbers_of(documents)
        return Batch(self.scheme, ngrams, *facts, self.texts(documents), counts)

    def texts(self, documents: pa.Table) -> Texts | None:
        return Texts(self.excerpter.excerpts(documents)) if self.excerpter else None

    def save(self, folder: Path) -> None:
        """All but the scheme, which featurisers share."""
        self.cited.save(folder / "cited")
        write_json(folder / "ngrams" / "analyser.json", self.analyser.model_dump())
        self.vocabulary.save(folder / "ngrams")
        if self.excerpter:
            self.excerpter.save(folder)

    @classmethod
    def load(cls, folder: Path, scheme: Scheme) -> Self:
        return cls(
            scheme,
            Analyser(**read_json(folder / "ngrams" / "analyser.json")),
            Vocabulary.load(folder / "ngrams"),
            CitedCodes.load(folder / "cited"),
            Excerpter.load(folder) if (folder / EXCERPTER).exists() else None,
        )


def numbers_of(documents: pa.Table) -> np.ndarray:
    return np.column_stack([documents[name].to_numpy() for name in NUMBERS]).astype(np.float32)
