"""Divide a corpus into `fit`, `tune` and `test`."""

import logging
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from pydantic import Field
from xxhash import xxh3_64_intdigest

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.identifiers import parse
from patent_pipelines.corpus.relatives import survey
from patent_pipelines.corpus.schema import TextField
from patent_pipelines.errors import InputError
from patent_pipelines.options import Options
from patent_pipelines.scheme.symbols import Level, System
from patent_pipelines.storage import read_json, write_json

logger = logging.getLogger(__name__)

FEWEST_DOCUMENTS = 10
FIT_FOLDS, FEWEST_TO_FOLD, ENOUGH_HELD_OUT = 4, 100, 2800
_PIPELINE = {"cpc": "cpc_sparse", "ipc": "ipc_subgroup"}
PARTS = {
    "fit": "train the scorers",
    "tune": "train the ranker and the cut-off, then the scorers too",
    "refit": "train only the final scorers: they are related to a tune document",
    "test": "are only evaluated",
    "relative": "are left out: a test document has their number, family or text",
    "later": "are left out: extra documents that are not older than the test part",
    "translated": "are left out: English extra documents, whose French versions train",
    "other year": "are only cited: they are not of 2010 or 2011",
    "unlabelled": "are left out: they have no codes in this system",
    "textless": "are left out: the chosen fields are empty",
}
TRAINING = ("fit", "tune", "refit")


class Target(Options):
    """What a classifier answers, and from which text."""

    system: System
    level: Level
    fields: tuple[TextField, ...] = Field(min_length=1)


class SplitOptions(Options):
    order: Literal["date", "random"] = "date"
    test_share: float = Field(default=0.2, gt=0, lt=1)
    tune_share: float = Field(default=0.2, gt=0, lt=1)
    folds: int | None = Field(default=None, ge=0, le=FIT_FOLDS)


@dataclass(frozen=True)
class Split:
    """`documents` has a row for each of the corpus: `id, key, date, kin, extra, order, fold, part`.

    `order` counts the source's training documents from the oldest, and is NaN for the rest.
    `fold` numbers, from 1, some random quarters of `fit` that are held out in turn like `tune`.
    """

    documents: pd.DataFrame
    method: str

    def rows(self, *parts: str) -> np.ndarray:
        return np.flatnonzero(self.documents.part.isin(parts))

    def kin_of(self, *parts: str) -> np.ndarray:
        return self.kin_with(self.rows(*parts))

    def held_out(self) -> list[np.ndarray]:
        """The rows of `tune`, then those of each fold."""
        folds = self.documents.fold.to_numpy()
        return [self.rows("tune"), *(np.flatnonzero(folds == n) for n in np.unique(folds) if n)]

    def kin_with(self, rows: np.ndarray) -> np.ndarray:
        """(rows,): true for `rows` and all their relatives."""
        return self.documents.kin.isin(self.documents.kin.iloc[rows]).to_numpy()

    def sizes(self) -> dict[str, int]:
        return {part: size for part in PARTS if (size := len(self.rows(part)))}

    def save(self, folder: Path) -> None:
        write_json(folder / "split.json", {"method": self.method})
        self.documents.to_parquet(folder / "parts.parquet")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(pd.read_parquet(folder / "parts.parquet"), **read_json(folder / "split.json"))


def candidates(corpus: Corpus, target: Target) -> pd.DataFrame:
    """The corpus's `survey`, with `part` set to `fit` wherever a document can be used."""
    codes = corpus.table([target.system])[target.system]
    frame = survey(corpus, target.fields)
    labelled = codes.is_valid().to_numpy()
    frame["part"] = np.select([~labelled, frame["size"] == 0], ["unlabelled", "textless"], "fit")
    full = pc.match_substring(pc.binary_join(codes, ""), "/").fill_null(False).to_numpy()
    frame["at_level"] = labelled if target.level == "subclass" else full

    own = frame[frame.split != "extra"]
    usable, system = (own.at_level & (own["size"] > 0)).sum(), target.system.upper()
    if not own.at_level.any():
        other = "ipc" if target.system == "cpc" else "cpc"
        message = (
            f"None of the {len(own):,} documents of the source has {system} codes at "
            f"{target.level} level, so there is nothing to learn from."
        )
        if corpus.summary["filled"][other] and not labelled.any():
            message += f" It has {other.upper()} codes: try --pipeline {_PIPELINE[other]}."
        raise InputError(message)
    if usable < FEWEST_DOCUMENTS:
        raise InputError(
            f"Only {usable} of {len(own):,} documents have both {system} codes at {target.level} "
            f"level and text in {'+'.join(target.fields)}. At least {FEWEST_DOCUMENTS} are needed."
        )
    return frame


def divide(frame: pd.DataFrame, options: SplitOptions, test_from: date | None, seed: int) -> Split:
    """Choose the test part among the `candidates`, then the tune part, keeping relatives apart."""
    frame = frame.assign(hash=_hashes(frame, seed))
    extra = frame.split == "extra"
    test, method, by_date = _test_part(frame[(frame.part == "fit") & ~extra], options, test_from)
    _hold_out(frame, test, "test", "relative")
    if by_date:
        later = extra & (frame.part == "fit") & (frame.date >= frame.date[test].min())
        frame.loc[later, "part"] = "later"

    training = frame[(frame.part == "fit") & ~extra]
    tune, by_age = training.index[training.split == "tune"], _oldest_first(training, options)
    frame["order"] = pd.Series(range(len(by_age)), by_age.index, float)
    if tune.empty:
        tune = _last(by_age, options.tune_share)
    _hold_out(frame, training.index[training.kin.isin(training.kin[tune])], "tune", "refit")

    for part in ("test", "fit", "tune"):
        if not frame.at_level[frame.part == part].any():
            raise InputError(
                f"Split {method}, the {part} part has no labelled document. Check the split "
                "column and test_from, or add documents that do not repeat one another."
            )
    columns = ["id", "key", "date", "kin", "extra", "order", "fold", "part"]
    frame["fold"] = _folds(frame, options.folds)
    split = Split(frame.assign(extra=extra)[columns], method)
    sizes = ", ".join(f"{size:,} {part}" for part, size in split.sizes().items())
    logger.info("Split %s: %s.", method, sizes)
    return split


def _folds(frame: pd.DataFrame, wanted: int | None) -> pd.Series:
    """By default, as many as give the ranker enough documents."""
    fit = frame[(frame.part == "fit") & (frame.split != "extra")].drop_duplicates("key")
    if wanted is None:
        lacking = ENOUGH_HELD_OUT - (frame.part == "tune").sum()
        wanted = -(-lacking * FIT_FOLDS // len(fit)) if len(fit) >= FEWEST_TO_FOLD else 0
    folds = (fit.hash % FIT_FOLDS + 1).astype(int)
    return folds[folds <= wanted].reindex(frame.index, fill_value=0)


def _test_part(
    usable: pd.DataFrame, options: SplitOptions, test_from: date | None
) -> tuple[pd.Index, str, bool]:
    if (usable.split == "test").any():
        if test_from:
            logger.warning("The corpus has a split column, which overrides test_from.")
        return usable.index[usable.split == "test"], "by the split column", False
    if test_from:
        if usable.date.isna().all():
            raise InputError("test_from needs dates, and the source has none.")
        if undated := usable.date.isna().sum():
            logger.warning("%d documents have no date, and count as older than test_from.", undated)
        return usable.index[usable.date >= pd.Timestamp(test_from)], f"at {test_from}", True
    if options.order == "date" and _is_dated(usable):
        return _last(_oldest_first(usable, options), options.test_share), "by date", True
    shuffled = usable.sort_values("hash", kind="stable")
    test = usable.index[usable.kin.isin(usable.kin[_last(shuffled, options.test_share)])]
    return test, "by a seeded hash", False


def _hold_out(frame: pd.DataFrame, rows: pd.Index, part: str, others: str) -> None:
    """Move each publication's fullest row of `rows` to `part`, and its relatives to `others`."""
    frame.loc[(frame.part == "fit") & frame.kin.isin(frame.kin[rows]), "part"] = others
    fullest = frame.loc[rows].sort_values(["at_level", "size", "id", "lang"], ascending=False)
    frame.loc[fullest.drop_duplicates("key").index, "part"] = part


def _oldest_first(documents: pd.DataFrame, options: SplitOptions) -> pd.DataFrame:
    documents = documents.sort_values("hash", kind="stable")
    if options.order == "random":
        return documents
    if _is_dated(documents):
        return documents.sort_values("date", kind="stable", na_position="first")
    # Numbers rise with time within one office's series. Its other series count as old.
    numbers = pd.Series([parse(key) for key in documents.key], documents.index, object).dropna()
    series = numbers.map(lambda parts: parts[0] + " application" * (len(parts[1]) > 9))
    if len(numbers) < max(len(documents), 1) or len({name[:2] for name in series}) > 1:
        return documents
    age = numbers.map(lambda parts: float(parts[1])).where(series == series.mode()[0], -1)
    return documents.loc[age.sort_values(kind="stable").index]


def _is_dated(documents: pd.DataFrame) -> bool:
    return documents.date.notna().mean() >= 0.5


def _last(documents: pd.DataFrame, share: float) -> pd.Index:
    return documents.index[-max(1, round(share * len(documents))) :]


def _hashes(frame: pd.DataFrame, seed: int) -> pd.Series:
    """Equal for relatives, and independent of the order of the rows."""
    own = np.array([xxh3_64_intdigest(key.encode(), seed) for key in frame.key], np.uint64)
    # Hashing the least hash again keeps large families from sorting first.
    least = pd.Series(own, frame.index).groupby(frame.kin).transform("min")
    return pd.util.hash_pandas_object(least, index=False)
