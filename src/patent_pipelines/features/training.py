"""The features of the training documents, stored for the scorers and the ranker."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from patent_pipelines.arrays import load_array, save_arrays
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.marks import marks_of
from patent_pipelines.corpus.relatives import telling
from patent_pipelines.corpus.split import TRAINING, Split, Target
from patent_pipelines.features.batch import Examples
from patent_pipelines.features.counted import CountedCorpus
from patent_pipelines.features.extracts import Extracts
from patent_pipelines.features.featuriser import Featuriser
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import levels_to
from patent_pipelines.scheme.titles import subjects
from patent_pipelines.storage import read_json, scratch_in, write_json
from patent_pipelines.text.analyser import Analyser, NgramOptions
from patent_pipelines.text.ngrams import Counts


@dataclass(frozen=True)
class Material(Examples):
    """Examples with what else a scorer may learn from.

    `documents` has their `id` and their `order` in time. `titles` has a row for each label.
    """

    name: str
    featuriser: Featuriser
    documents: pd.DataFrame
    titles: Counts


@dataclass(frozen=True)
class TrainingSet:
    """The `names` of its materials are `fit`, which has not seen `tune`, any folds, and `both`.

    A fold's is all the training documents but those of that fold of the split, and `both` is all
    of them. `seen` holds their marks.
    """

    folder: Path
    names: list[str]
    scheme: Scheme
    seen: np.ndarray
    summary: dict[str, Any]

    @classmethod
    def load(cls, folder: Path) -> Self:
        names, summary = read_json(folder / "parts.json"), read_json(folder / "summary.json")
        return cls(
            folder, names, Scheme.load(folder / "scheme"), load_array(folder, "seen"), summary
        )

    def material(self, name: str) -> Material:
        """Mapped anew, so that it leaves the memory once it is dropped."""
        part = self.folder / name
        return Material(
            **vars(Examples.load(part, self.scheme, levels_to(self.summary["level"]))),
            name=name,
            featuriser=Featuriser.load(part / "featuriser", self.scheme),
            documents=pd.read_parquet(part / "documents.parquet"),
            titles=Counts.load(self.folder / "titles"),
        )

    @property
    def fit(self) -> Material:
        return self.material("fit")

    @property
    def both(self) -> Material:
        return self.material("both")


def write_training_set(
    corpus: Corpus,
    split: Split,
    scheme: Scheme,
    target: Target,
    options: NgramOptions,
    citations: bool,
    extracts: Extracts | None,
    folder: Path,
) -> None:
    both, tested = split.rows(*TRAINING), split.kin_of("test")
    held_out = [split.kin_with(rows) for rows in split.held_out()]
    names = ["fit", *(f"fold-{n}" for n in range(1, len(held_out)))]
    parts = {
        folder / name: (both[~held[both]], held | tested)
        for name, held in zip(names, held_out, strict=True)
    } | {folder / "both": (both, tested)}
    write_json(folder / "parts.json", [part.name for part in parts])
    analyser = Analyser.of(target.fields, options)
    with scratch_in(folder) as scratch:
        counted = CountedCorpus.count(corpus, both, scheme, analyser, scratch)
        for part, (rows, hidden) in parts.items():
            featuriser = counted.fit(rows, hidden, citations)
            counted.featurise(featuriser, {part: rows})
            excerpter = extracts.excerpter if extracts else None
            replace(featuriser, excerpter=excerpter).save(part / "featuriser")
            split.documents[["id", "order"]].iloc[rows].to_parquet(part / "documents.parquet")
    if extracts:
        extracts.select({part: rows for part, (rows, _) in parts.items()})
    marking = partial(marks_of, fields=target.fields)
    marks = np.vstack(list(corpus.map(marking, ["id", "family", *telling(target.fields)], both)))
    save_arrays(folder, seen=np.unique(marks[marks > 0]))
    scheme.save(folder / "scheme")
    count_titles(scheme, analyser, corpus.main_language).save(folder / "titles")
    summary = {
        "level": target.level,
        "language": corpus.main_language,
        "documents": len(both),
        "ngrams": len(featuriser.vocabulary),
        "citable_patents": len(featuriser.cited.keys),
        "synthetic": corpus.summary["synthetic"],
        "data_fingerprint": corpus.summary["fingerprint"],
    }
    write_json(folder / "summary.json", summary)


def count_titles(scheme: Scheme, analyser: Analyser, lang: str) -> Counts:
    """All are stemmed as `lang`, the documents' language, so that cognates match too."""
    return analyser.count_texts(subjects(scheme), lang)
