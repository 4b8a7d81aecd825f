"""A classifier under the scheme files that a user gives: revised by them, or made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np
import pyarrow as pa

from patent_pipelines.cache import NO_CACHE
from patent_pipelines.classifier import Classifier
from patent_pipelines.corpus.schema import SCHEMA
from patent_pipelines.errors import InputError
from patent_pipelines.features.cited import CitedCodes
from patent_pipelines.features.featuriser import Featuriser
from patent_pipelines.features.training import count_titles
from patent_pipelines.ranking.decision import RankingOptions
from patent_pipelines.ranking.untrained import UntrainedJudge
from patent_pipelines.scheme.lifetimes import withdrawn_labels
from patent_pipelines.scheme.published import read_scheme
from patent_pipelines.scheme.symbols import System
from patent_pipelines.scorers.panel import Panel
from patent_pipelines.scorers.titles import TitleOptions, TitleScorer
from patent_pipelines.sources.options import IngestOptions
from patent_pipelines.sources.parsed import read_all, side_files
from patent_pipelines.sources.reading import LIFETIMES, SCHEMES
from patent_pipelines.sources.schemes import joined_rows
from patent_pipelines.text.analyser import Analyser, NgramOptions

_FIELDS = ["title", "abstract", "claims"]


@dataclass(frozen=True)
class SchemeFiles:
    rows: pa.Table | None
    lifetimes: pa.Table | None

    @classmethod
    def read(cls, paths: Sequence[Path]) -> Self:
        with TemporaryDirectory() as scratch:
            parsed = read_all(paths, IngestOptions(), NO_CACHE, Path(scratch))
            found = [joined_rows(side_files(parsed, kind)) for kind in (SCHEMES, LIFETIMES)]
        if not any(found):
            raise InputError(
                f"No scheme was found in {', '.join(path.name for path in paths[:3])}."
            )
        return cls(*found)

    def revise(self, classifier: Classifier) -> Classifier:
        """It no longer suggests what these files have withdrawn, and takes their titles."""
        scheme = classifier.scheme
        given = read_scheme(self.rows, scheme.system, classifier.language) if self.rows else None
        if not given and not (self.lifetimes and scheme.system == "ipc"):
            raise InputError(f"None of the scheme files is of the {scheme.system.upper()}.")
        withdrawn = withdrawn_labels(scheme, self.rows, self.lifetimes)
        if not given:
            return replace(classifier, withdrawn=withdrawn | classifier.withdrawn)
        # A file of a few subclasses says nothing of the others.
        withdrawn |= classifier.withdrawn & ~scheme.among(given)
        featuriser = replace(classifier.featuriser, scheme=scheme.titled_as(given))
        manifest = classifier.manifest | {"edition": given.edition}
        return replace(classifier, featuriser=featuriser, withdrawn=withdrawn, manifest=manifest)

    def classifier(self, system: System | None, lang: str) -> Classifier:
        """From the titles alone. Without a `system`, it is the IPC if the files have it."""
        systems: list[System] = [system] if system else ["ipc", "cpc"]
        schemes = (read_scheme(self.rows, each, lang) for each in systems if self.rows)
        if not (scheme := next(filter(None, schemes), None)):
            raise InputError(f"None of the scheme files has the tree of the {systems[0].upper()}.")
        analyser = Analyser.of(_FIELDS, NgramOptions())
        scorer = TitleScorer(TitleOptions()).index(scheme, count_titles(scheme, analyser, lang))
        cited = CitedCodes.collect(SCHEMA.empty_table(), scheme)
        manifest = {
            "version": "titles-only",
            "calibrated": False,
            "synthetic": False,
            "system": scheme.system,
            "edition": scheme.edition,
            "language": lang,
            "level": "subgroup",
            "fields": _FIELDS,
            "ranking": RankingOptions().model_dump(),
        }
        return Classifier(
            Featuriser(scheme, analyser, scorer.vocabulary_, cited),
            Panel({"titles": scorer}),
            UntrainedJudge(len(scheme)),
            manifest,
            withdrawn_labels(scheme, self.rows, self.lifetimes),
            np.zeros(0, np.uint64),
        )
