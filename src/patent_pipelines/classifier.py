"""Features, scorers, rankers, cut-offs and scheme as one saved whole."""

import warnings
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
from patent_pipelines.ranking.automatic import REFERRED
from patent_pipelines.ranking.decision import RankingOptions
from patent_pipelines.ranking.judge import Judge
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import Level, levels_to
from patent_pipelines.scorers.panel import Panel
from patent_pipelines.scores import Scores
from patent_pipelines.storage import read_json, settled, stored_fingerprint, write_json, writing

FORMAT_VERSION = 3
FEWEST_RANKS = 5
DOCUMENTS_PER_JOB = 400


@dataclass(frozen=True)
class Classifier:
    """Answers at its deepest `level` and at every level above, up to the subclass."""

    featuriser: Featuriser
    panel: Panel
    judge: Judge
    manifest: dict[str, Any]

    @classmethod
    def assemble(
        cls, features: TrainingSet, panel: Panel, judge: Judge, facts: dict[str, Any]
    ) -> Self:
        featuriser = features.both.featuriser
        manifest = {
            "format_version": FORMAT_VERSION,
            "system": featuriser.scheme.system,
            "edition": featuriser.scheme.edition,
            "fields": list(featuriser.analyser.fields),
            **features.summary,
            "scorers": panel.describe(),
            **facts,
        }
        return cls(featuriser, panel, judge, manifest)

    @property
    def levels(self) -> tuple[Level, ...]:
        return levels_to(self.level)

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

        Returns `id, level, rank, symbol, title, probability, selected, unfamiliar`: at each level
        the first five ranks and all that are selected. Without an `id` column, the index gives the
        ids. A document without text gets no rows, and a warning names it.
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
        evidence = self.panel.consult(batch, self.levels, candidates, self.judge.priors)
        verdict = self.judge.apply(batch, evidence)
        levels = [self._rows(verdict.chances[each], verdict.selected[each]) for each in self.levels]
        rows = pa.concat_tables(levels).sort_by("id")
        rows = rows.append_column("unfamiliar", pa.array(verdict.unfamiliar).take(rows["id"]))
        rows = rows.set_column(0, "id", documents["id"].take(rows["id"]))
        return (
            rows.append_column("synthetic", pa.repeat(True, len(rows))) if self.synthetic else rows
        )

    def decide(self, predictions: pd.DataFrame, precision: float = 0.9) -> pd.DataFrame:
        """For each document of `predictions`, the deepest symbol that meets `precision`.

        Returns `id, automatic, level, symbol, title, probability, unfamiliar`. A document that is
        not `automatic` is referred to a person, and has no symbol.
        """
        firsts = predictions[predictions["rank"] == 1]
        levels = [level for level in self.levels if (firsts.level == level).any()]
        rows = np.array([np.flatnonzero(firsts.level == level) for level in levels])
        deepest = self.judge.record.deepest(firsts.probability.to_numpy()[rows], precision)
        chosen = firsts.iloc[rows[deepest, np.arange(len(deepest))]].reset_index(drop=True)
        chosen = chosen.drop(columns=["rank", "selected"])
        chosen.insert(1, "automatic", (deepest != REFERRED) & ~chosen.unfamiliar)
        chosen.loc[~chosen.automatic, ["level", "symbol", "title", "probability"]] = None
        return chosen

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
        self.featuriser.scheme.save(draft / "scheme")
        self.panel.save(draft / "scorers")
        self.judge.save(draft / "ranking")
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
        if manifest["format_version"] < FORMAT_VERSION:
            raise StorageError(f"{folder} is from before the first release. Train it again.")
        levels, options = levels_to(manifest["level"]), RankingOptions(**manifest["ranking"])
        return cls(
            Featuriser.load(folder, Scheme.load(folder / "scheme")),
            Panel.load(folder / "scorers", levels),
            Judge.load(folder / "ranking", levels, options),
            manifest,
        )
