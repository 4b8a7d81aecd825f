"""English `extra` documents in French, and their place in the split."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from patent_pipelines.cache import Cache
from patent_pipelines.corpus.corpus import Corpus, write_shards
from patent_pipelines.corpus.relatives import text_marks
from patent_pipelines.corpus.schema import SCHEMA, TEXT_FIELDS, TRANSLATED
from patent_pipelines.corpus.split import TRAINING, Split, Target
from patent_pipelines.errors import InputError
from patent_pipelines.parallel import spans
from patent_pipelines.progress import Progress
from patent_pipelines.storage import SUMMARY, scratch_in, write_json
from patent_pipelines.translation.prompts import Passage
from patent_pipelines.translation.stored import StoredTranslator

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Translations:
    """French `documents` that follow the corpus's rows, and the `split` of them all."""

    documents: Corpus
    split: Split

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Corpus.load(folder), Split.load(folder / "_split"))

    @property
    def translator(self) -> dict[str, Any]:
        """The summary of the translator that made them."""
        return self.documents.summary["translator"]

    def joined(self, corpus: Corpus) -> tuple[Corpus, Split]:
        return corpus.followed_by(self.documents), self.split


def english_extra(corpus: Corpus, split: Split) -> np.ndarray:
    """The rows to translate. The split has already left out relatives and later documents."""
    lang, documents = corpus.table(["lang"])["lang"].to_pandas(), split.documents
    trains = documents.part.isin(TRAINING)
    rows = np.flatnonzero(trains & documents.extra & (lang == "en"))
    if len(rows) and not (trains & ~documents.extra & (lang == "fr")).any():
        raise InputError(
            "Translation is into French, and the source has no French training document. "
            "Give translation.enabled=false."
        )
    return rows


def write_translations(
    stored: StoredTranslator,
    corpus: Corpus,
    split: Split,
    target: Target,
    cache: Cache,
    folder: Path,
) -> None:
    rows, fields = np.zeros(0, int), stored.summary.get("fields") or target.fields
    if stored.summary:
        rows, needless = _not_in_french(english_extra(corpus, split), corpus, split, fields)
        split = replace(split, documents=split.documents.copy())
        split.documents.loc[needless, "part"] = TRANSLATED
    shards: list[str] = []
    if len(rows):
        with scratch_in(folder) as scratch:
            tables = _in_french(stored, corpus, rows, fields, target.system, cache, scratch)
            shards = write_shards(tables, folder)
    elif stored.summary:
        logger.info("There is no English extra document to translate.")
    summary = {"documents": len(rows), "shards": shards, "translator": stored.summary}
    write_json(folder / SUMMARY, summary)
    if len(rows):
        split = _with_translations(split, rows, Corpus.load(folder), corpus, target)
    split.save(folder / "_split")


def _not_in_french(
    rows: np.ndarray, corpus: Corpus, split: Split, fields: Sequence[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The `rows` that need translating, and those whose office has published the French too."""
    keys, lang = split.documents.key, corpus.table(["lang"])["lang"].to_pandas()
    twins = split.documents.part.isin(TRAINING) & (lang == "fr") & keys.isin(keys.iloc[rows])
    if not twins.any():
        return rows, rows[:0]

    def filled(own: np.ndarray) -> pd.DataFrame:
        found = corpus.map(lambda batch: batch.to_pandas().notna(), fields, own)
        return pd.concat(found).set_index(keys.iloc[own])

    french = filled(np.flatnonzero(twins)).groupby(level=0).any()
    covered = french.reindex(keys.iloc[rows], fill_value=False).to_numpy()
    needed = (filled(rows).to_numpy() & ~covered).any(axis=1)
    return rows[needed], rows[~needed]


def _in_french(
    stored: StoredTranslator,
    corpus: Corpus,
    rows: np.ndarray,
    fields: Sequence[str],
    system: str,
    cache: Cache,
    scratch: Path,
) -> Iterator[pa.Table]:
    """The other fields are emptied, so that no English stays in a French row."""
    from patent_pipelines.neural.device import on_gpu
    from patent_pipelines.translation.translator import Translator

    translator = Translator.load(stored.folder, scratch, stored.summary["beam"])
    progress = Progress("Translating", len(rows), "documents", 0)
    for batch in corpus.map(lambda table: table, SCHEMA.names, rows):
        for span in spans(len(batch), 4096 if on_gpu() else 256):
            english = batch[span]
            sections = [codes[0][0] for codes in english[system].to_pylist()]
            passages = {
                (field, row): Passage(text, field, sections[row])
                for field in fields
                for row, text in enumerate(english[field].to_pylist())
                if text
            }
            answers = translator.translate(list(passages.values()), cache)
            french = dict(zip(passages, answers, strict=True))
            count = len(english)
            columns: dict[str, list] = {
                f: [french.get((f, row)) for row in range(count)] for f in TEXT_FIELDS
            }
            columns |= {"lang": ["fr"] * count, "origin": [TRANSLATED] * count}
            yield pa.table(
                {name: columns.get(name, english[name]) for name in SCHEMA.names}, SCHEMA
            )
            progress.advance(count)


def _with_translations(
    split: Split, rows: np.ndarray, french: Corpus, corpus: Corpus, target: Target
) -> Split:
    """A translation takes its original's part, unless it proves to have a held-out one's text."""

    def marks(documents: Corpus, rows: np.ndarray | None = None) -> pd.DataFrame:
        found = documents.map(lambda batch: text_marks(batch, target.fields), TEXT_FIELDS, rows)
        return pd.concat(found, ignore_index=True)

    own, added = marks(french), split.documents.iloc[rows].reset_index(drop=True)
    for held_out, part in (("tune", "refit"), ("test", "relative")):
        held = marks(corpus, np.flatnonzero(split.kin_of(held_out)))
        same = own.abstract.isin(held.abstract.dropna()) | own.fields.isin(held.fields.dropna())
        added.loc[same, "part"] = part
    added.loc[own["size"] == 0, "part"] = "textless"
    documents = pd.concat([split.documents, added], ignore_index=True)
    documents.loc[rows, "part"] = TRANSLATED
    logger.info("%s translations join training.", f"{added.part.isin(TRAINING).sum():,}")
    return replace(split, documents=documents)
