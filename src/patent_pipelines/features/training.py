"""The features of the `fit` and `tune` parts, stored for the scorers and the ranker."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import TRAINING, Split, Target
from patent_pipelines.features.batch import Examples
from patent_pipelines.features.counted import CountedCorpus
from patent_pipelines.features.extracts import Extracts
from patent_pipelines.features.featuriser import Featuriser
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import levels_to
from patent_pipelines.storage import read_json, scratch_in, write_json
from patent_pipelines.text.analyser import Analyser, NgramOptions


@dataclass(frozen=True)
class TrainingSet:
    """`fit` and `tune` are featurised from `fit` alone, so `tune` looks as new documents will.

    `both` is all the training documents, as the final `featuriser` sees them.
    """

    fit: Examples
    tune: Examples
    both: Examples
    featuriser: Featuriser
    summary: dict[str, Any]

    @classmethod
    def load(cls, folder: Path) -> Self:
        featuriser, summary = Featuriser.load(folder), read_json(folder / "summary.json")
        levels = levels_to(summary["level"])
        fit, tune, both = (
            Examples.load(folder / part, featuriser.scheme, levels)
            for part in ("fit", "tune", "both")
        )
        return cls(fit, tune, both, featuriser, summary)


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
    fit, tune, both = split.rows("fit"), split.rows("tune"), split.rows(*TRAINING)
    with scratch_in(folder) as scratch:
        analyser = Analyser.of(target.fields, options)
        counted = CountedCorpus.count(corpus, both, scheme, analyser, scratch)
        early = counted.fit(fit, split.kin_of("tune", "test"), citations)
        counted.featurise(early, {folder / "fit": fit, folder / "tune": tune})
        final = counted.fit(both, split.kin_of("test"), citations)
        counted.featurise(final, {folder / "both": both})
    if extracts:
        extracts.select({folder / "fit": fit, folder / "tune": tune, folder / "both": both})
        final = replace(final, excerpter=extracts.excerpter)
    final.save(folder)
    summary = {
        "level": target.level,
        "documents": len(both),
        "ngrams": len(final.vocabulary),
        "citable_patents": len(final.cited.keys),
        "synthetic": corpus.summary["synthetic"],
        "data_fingerprint": corpus.summary["fingerprint"],
    }
    write_json(folder / "summary.json", summary)
