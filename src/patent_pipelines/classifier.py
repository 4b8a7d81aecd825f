"""Features, scorers, rankers, cut-offs and scheme as one saved whole."""

import warnings
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from patent_pipelines.arrays import load_array, save_arrays
from patent_pipelines.corpus.schema import conform
from patent_pipelines.errors import InputError, ParameterError
from patent_pipelines.explanation import Explainer
from patent_pipelines.features.featuriser import Featuriser
from patent_pipelines.model_folder import read_checked, seal
from patent_pipelines.options import validated
from patent_pipelines.parallel import run_jobs, spans
from patent_pipelines.query import PRECISION, Query
from patent_pipelines.ranking.automatic import REFERRED
from patent_pipelines.ranking.decision import RankingOptions
from patent_pipelines.ranking.judge import Judge
from patent_pipelines.scheme.branches import allowed, heirs
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import Level, levels_to
from patent_pipelines.scorers.panel import Panel
from patent_pipelines.scores import NO_LABEL, Scores
from patent_pipelines.storage import writing

DOCUMENTS_PER_JOB = 400
# Three letters of any script. Naming what they are not compiles far faster than \pL.
_WORD = r"[^\x00-@\[-`{-\xbf\x{2000}-\x{303f}]{3}"


@dataclass(frozen=True)
class Classifier:
    """Answers at its deepest `level` and at every level above, up to the subclass.

    `withdrawn` marks the labels that it never suggests. `seen` holds its training documents' marks.
    """

    featuriser: Featuriser
    panel: Panel
    judge: Judge
    manifest: dict[str, Any]
    withdrawn: np.ndarray
    seen: np.ndarray
    folder: Path | None = field(default=None, compare=False)

    @property
    def scheme(self) -> Scheme:
        return self.featuriser.scheme

    @property
    def fingerprint(self) -> str:
        """The model's version: a digest of all that it stores."""
        return self.manifest["version"]

    @property
    def language(self) -> str:
        return self.manifest["language"]

    @property
    def edition(self) -> str:
        """As in `IPC 2026.01`, or the system alone if no scheme was given."""
        return f"{self.scheme.system.upper()} {self.manifest['edition'] or ''}".strip()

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
    def caveats(self) -> list[str]:
        """What every answer must say of itself."""
        holding = {"synthetic": self.synthetic, "uncalibrated": not self.manifest["calibrated"]}
        return [name for name, holds in holding.items() if holds]

    @property
    def fields(self) -> list[str]:
        """Those that some scorer has learned to read."""
        chosen = self.manifest["fields"]
        read = {f for scorer in self.panel.scorers.values() for f in scorer.reads(chosen)}
        return [field for field in chosen if field in read]

    def as_printed(self) -> Self:
        """Free to suggest withdrawn symbols, to be judged on the codes of old documents."""
        return replace(self, withdrawn=np.zeros_like(self.withdrawn))

    def predict(self, documents: pd.DataFrame | pa.Table, **options: Any) -> pd.DataFrame:
        """Rank labels for `documents`, whose columns are those of a corpus.

        Returns `id, level, rank, symbol, title, probability, selected, unfamiliar`: at each level
        the first `top_k` ranks and all that are selected. `options` are those of `Query`. Without
        an `id` column, the index gives the ids. A warning names any document without text.
        """
        if not isinstance(documents, pd.DataFrame | pa.Table):
            raise InputError("predict takes a table, such as DataFrame({'abstract': [text]}).")
        table = conform(documents, only=self.featuriser.columns)
        if table["id"].null_count == len(table):
            index = documents.index if isinstance(documents, pd.DataFrame) else range(len(table))
            table = table.set_column(0, "id", pa.array(map(str, index), pa.large_string()))
        if table["id"].null_count:
            raise InputError(f"{table['id'].null_count} of the documents have no id.")
        if not (usable := self.can_read(table)).all():
            ids = table["id"].filter(~usable).to_pylist()
            message = (
                f"{len(ids)} documents have no {' or '.join(self.fields)}: {', '.join(ids[:5])}"
            )
            if not usable.any():
                raise InputError(message)
            warnings.warn(f"Not classified, since {message}", stacklevel=2)
        return self.named(self.suggest(table, validated(Query, options), usable), table).to_pandas()

    def can_read(self, documents: pa.Table) -> np.ndarray:
        """(documents,): which have a word in one of the `fields`."""
        worded = (pc.match_substring_regex(documents[name], _WORD) for name in self.fields)
        return np.any([each.fill_null(False).to_numpy() for each in worded], axis=0)

    def suggest(
        self, documents: pa.Table, query: Query, usable: np.ndarray | None = None
    ) -> pa.Table:
        """For the `usable` rows of a corpus table, `predict` with `row` and `label` for `id`."""
        self.check_level(query.level)
        rows = np.arange(len(documents)) if usable is None else np.flatnonzero(usable)
        job, parts = (
            partial(self._suggest, query, self._heirs_for(query)),
            spans(len(rows), DOCUMENTS_PER_JOB),
        )
        shards = ((documents.take(rows[part]), rows[part]) for part in parts)
        return pa.concat_tables(run_jobs(job, shards, portable=True))

    def check_level(self, level: Level | None) -> None:
        if level and level not in self.levels:
            raise ParameterError(f"This model answers down to the {self.level}, not the {level}.")

    def named(self, suggestions: pa.Table, documents: pa.Table) -> pa.Table:
        """The table of `predict`."""
        ids = documents["id"].take(suggestions["row"])
        rows = suggestions.drop_columns(["row", "label"]).add_column(0, "id", ids)
        for name in self.caveats:
            rows = rows.append_column(name, pa.repeat(True, len(rows)))
        return rows

    def automatic(
        self, suggestions: pa.Table, rows: np.ndarray, count: int, precision: float
    ) -> np.ndarray:
        """For `count` documents, the place of the deepest suggestion that meets `precision`.

        `rows` numbers each suggestion's document. A document without one gets `REFERRED`.
        """
        depths = pc.index_in(suggestions["level"], pa.array(self.levels)).to_numpy()
        (firsts,) = np.nonzero(
            (suggestions["rank"].to_numpy() == 1) & ~suggestions["unfamiliar"].to_numpy()
        )
        places = np.full((depths.max(initial=0) + 1, count), REFERRED)
        places[depths[firsts], rows[firsts]] = firsts
        chances = np.append(suggestions["probability"].to_numpy(), np.nan)[places]
        deepest = self.judge.record.deepest(chances, precision)
        return np.where(deepest == REFERRED, REFERRED, places[deepest, np.arange(count)])

    def decide(self, predictions: pd.DataFrame, precision: float = PRECISION) -> pd.DataFrame:
        """For each document of `predictions`, the deepest symbol that meets `precision`.

        Returns `id, automatic, level, symbol, title, probability`. A document that is not
        `automatic` is referred to a person, and has no symbol.
        """
        starts = ((predictions["rank"] == 1) & (predictions.level == "subclass")).to_numpy()
        table = pa.table(predictions[["level", "rank", "probability", "unfamiliar"]])
        places = self.automatic(table, starts.cumsum() - 1, int(starts.sum()), precision)
        chosen = predictions[["level", "symbol", "title", "probability"]].reset_index(drop=True)
        decided = pd.DataFrame(
            {"id": predictions.id[starts].array, "automatic": places != REFERRED}
        )
        return decided.join(chosen.reindex(places).reset_index(drop=True))

    @cached_property
    def _heirs(self) -> np.ndarray:
        return heirs(self.scheme, self.withdrawn)

    def _heirs_for(self, query: Query) -> np.ndarray:
        if not (query.keep or query.exclude):
            return self._heirs
        wanted = allowed(self.scheme, query.keep, query.exclude)
        return np.where(wanted & wanted[self._heirs], self._heirs, NO_LABEL)

    def _suggest(
        self, query: Query, heirs: np.ndarray, shard: tuple[pa.Table, np.ndarray]
    ) -> pa.Table:
        (documents, rows), judge = shard, self.judge
        batch, candidates = (
            self.featuriser.transform(documents),
            self.manifest["ranking"]["candidates"],
        )
        # No scorer may think of a branch that the user insists on.
        offered = judge.commonest(self.scheme.of_level(self.level), heirs) if query.keep else ()
        evidence = self.panel.consult(batch, self.levels, candidates, judge.priors, offered)
        verdict = judge.apply(batch, evidence, heirs)
        shown = (
            _shown(verdict.chances[level], verdict.selected[level], query.top_k)
            for level in levels_to(query.level or self.level)
        )
        found = list(map(np.concatenate, zip(*shown, strict=True)))
        by_document = np.argsort(found[0], kind="stable")
        document, label, rank, chance, selected = (array[by_document] for array in found)
        labels = self.scheme.labels.take(label)
        columns = {"row": rows[document], "label": label, "level": labels["level"], "rank": rank}
        columns |= {"symbol": labels["symbol"], "title": labels["title"], "probability": chance}
        columns |= {"selected": selected, "unfamiliar": verdict.unfamiliar[document]}
        if query.evidence:
            reasons = Explainer(self.featuriser, self.panel, documents, batch).explain(
                document, label
            )
            columns |= dict(zip(reasons.column_names, reasons.columns, strict=True))
        return pa.table(columns)

    def save(self, folder: str | PathLike[str]) -> None:
        """Replace the classifier in `folder`, all at once or not at all."""
        with writing(Path(folder)) as draft:
            self.write(draft)

    def write(self, draft: Path) -> None:
        """Fill a folder that `storage.writing` gave."""
        self.featuriser.save(draft)
        self.scheme.save(draft / "scheme")
        self.panel.save(draft / "scorers")
        self.judge.save(draft / "ranking")
        save_arrays(draft, withdrawn=self.withdrawn, seen=self.seen)
        seal(draft, self.manifest)

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> Self:
        """Open a saved classifier. No code from `folder` is run."""
        return read_checked(Path(folder), cls._read)

    @classmethod
    def _read(cls, folder: Path, manifest: dict[str, Any]) -> Self:
        levels, options = levels_to(manifest["level"]), RankingOptions(**manifest["ranking"])
        return cls(
            Featuriser.load(folder, Scheme.load(folder / "scheme")),
            Panel.load(folder / "scorers", levels),
            Judge.load(folder / "ranking", levels, options),
            manifest,
            load_array(folder, "withdrawn"),
            load_array(folder, "seen"),
            folder,
        )


def _shown(ranked: Scores, selected: np.ndarray, top_k: int) -> tuple[np.ndarray, ...]:
    """The documents, labels, ranks, probabilities and choices of the first and the selected."""
    shown = np.logical_or.accumulate(selected[:, ::-1], axis=1)[:, ::-1]
    shown[:, :top_k] = True
    at = document, rank = np.nonzero(shown & ranked.listed)
    return document, ranked.labels[at], rank + 1, ranked.values[at].astype(float), selected[at]
