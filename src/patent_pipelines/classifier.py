"""Features, scorers, rankers, cut-offs and scheme as one saved whole."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from patent_pipelines.corpus.schema import conform, has_text
from patent_pipelines.errors import InputError, StorageError
from patent_pipelines.features.featuriser import Featuriser
from patent_pipelines.features.training import TrainingSet
from patent_pipelines.parallel import run_jobs, spans
from patent_pipelines.ranking.decision import Decision, RankingOptions
from patent_pipelines.scheme.symbols import Level, levels_to
from patent_pipelines.scorers.panel import Panel, TrainedScorers
from patent_pipelines.scores import Scores
from patent_pipelines.storage import read_json, settled, stored_fingerprint, write_json, writing

FORMAT_VERSION = 2
FEWEST_RANKS = 5
DOCUMENTS_PER_JOB = 1024


@dataclass(frozen=True)
class Classifier:
    """Answers at its deepest `level` and at every level above, up to the subclass."""

    featuriser: Featuriser
    panel: Panel
    decisions: Mapping[Level, Decision]
    manifest: dict[str, Any]

    @classmethod
    def assemble(
        cls, features: TrainingSet, scorers: Sequence[TrainedScorers], options: RankingOptions
    ) -> Self:
        """Learn from the `tune` part how to combine `scorers`."""
        held_out = Panel({name: s for kind in scorers for name, s in kind.held_out.scorers.items()})
        final = Panel({name: s for kind in scorers for name, s in kind.final.scorers.items()})
        decisions = {}
        for level in features.tune.levels:
            proposals = [scores for kind in scorers for scores in kind.proposals[level]]
            evidence = held_out.rate(features.tune.batch, level, proposals)
            decisions[level] = Decision.fit(features, evidence, level, options)
        featuriser = features.featuriser
        manifest = {
            "format_version": FORMAT_VERSION,
            "system": featuriser.scheme.system,
            "edition": featuriser.scheme.edition,
            "fields": list(featuriser.analyser.fields),
            **features.summary,
            "signals": list(evidence.names),
            "scorers": final.describe(),
            "ranking": options.model_dump(),
        }
        return cls(featuriser, final, decisions, manifest)

    @property
    def level(self) -> Level:
        return self.manifest["level"]

    @property
    def synthetic(self) -> bool:
        """Whether it learned from generated documents, which makes its answers meaningless."""
        return self.manifest["synthetic"]

    @property
    def fields(self) -> list[str]:
        """Those that some scorer has learned to read."""
        chosen = self.manifest["fields"]
        read = {f for scorer in self.panel.scorers.values() for f in scorer.reads(chosen)}
        return [field for field in chosen if field in read]

    def predict(self, documents: pd.DataFrame | pa.Table) -> pd.DataFrame:
        """Rank labels for `documents`, whose columns are those of a corpus.

        Returns `id, level, rank, symbol, title, probability, selected`: at each level the first
        five ranks and all that are selected. Without an `id` column, the index gives the ids.
        A document without text gets no rows, and a warning names it.
        """
        if not isinstance(documents, pd.DataFrame | pa.Table):
            raise InputError("predict takes a table, such as DataFrame({'abstract': [text]}).")
        table = conform(documents, only=self.featuriser.columns)
        if table["id"].null_count == len(table):
            index = documents.index if isinstance(documents, pd.DataFrame) else range(len(table))
            table = table.set_column(0, "id", pa.array(map(str, index), pa.large_string()))
        if table["id"].null_count:
            raise InputError(f"{table['id'].null_count} of the documents have no id.")
        fields = self.fields
        usable = has_text(table, fields)
        if not usable.all():
            ids = table["id"].filter(~usable).to_pylist()
            message = f"{len(ids)} documents have no {' or '.join(fields)}: {', '.join(ids[:5])}"
            if not usable.any():
                raise InputError(message)
            warnings.warn(f"Not classified, since {message}", stacklevel=2)
            table = table.filter(usable)
        batches = (table[span] for span in spans(len(table), DOCUMENTS_PER_JOB))
        return pa.concat_tables(run_jobs(self.predict_batch, batches)).to_pandas()

    def predict_batch(self, documents: pa.Table) -> pa.Table:
        """`predict` for a batch of a corpus in which every document has text."""
        batch, candidates = (
            self.featuriser.transform(documents),
            self.manifest["ranking"]["candidates"],
        )
        levels = [
            self._rows(*decision.apply(batch, self.panel.consult(batch, level, candidates)))
            for level, decision in self.decisions.items()
        ]
        rows = pa.concat_tables(levels).sort_by("id")
        rows = rows.set_column(0, "id", documents["id"].take(rows["id"]))
        return (
            rows.append_column("synthetic", pa.repeat(True, len(rows))) if self.synthetic else rows
        )

    def _rows(self, ranked: Scores, selected: np.ndarray) -> pa.Table:
        """With row numbers for ids."""
        shown = np.logical_or.accumulate(selected[:, ::-1], axis=1)[:, ::-1]
        shown[:, :FEWEST_RANKS] = True
        document, rank = np.nonzero(shown & ranked.listed)
        labels = self.featuriser.scheme.labels.take(ranked.labels[document, rank])
        return pa.table(
            {
                "id": document,
                "level": labels["level"],
                "rank": rank + 1,
                "symbol": labels["symbol"],
                "title": labels["title"],
                "probability": ranked.values[document, rank],
                "selected": selected[document, rank],
            }
        )

    def save(self, folder: str | PathLike[str]) -> None:
        """Replace the classifier in `folder`, all at once or not at all."""
        with writing(Path(folder)) as draft:
            self.write(draft)

    def write(self, draft: Path) -> None:
        """Fill a folder that `storage.writing` gave."""
        self.featuriser.save(draft)
        self.panel.save(draft / "scorers")
        for level, decision in self.decisions.items():
            decision.save(draft / "ranking" / level)
        write_json(draft / "manifest.json", self.manifest)

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Self:
        """Open a saved classifier. No code from `folder` is run."""
        folder = settled(Path(folder))
        if not (folder / "manifest.json").exists():
            raise StorageError(f"{folder} is not a classifier: it has no manifest.json.")
        if stored_fingerprint(folder) is None:
            raise StorageError(f"The classifier in {folder} is incomplete or has been changed.")
        manifest = read_json(folder / "manifest.json")
        if manifest["format_version"] > FORMAT_VERSION:
            raise StorageError(f"{folder} has a newer format. Upgrade patent-pipelines to open it.")
        levels, options = levels_to(manifest["level"]), RankingOptions(**manifest["ranking"])
        decisions = {
            level: Decision.load(folder / "ranking" / level, level, options) for level in levels
        }
        return cls(
            Featuriser.load(folder), Panel.load(folder / "scorers", levels), decisions, manifest
        )
