"""The settings that turn a table of patents into n-gram counts."""

from collections.abc import Sequence
from typing import Self

import pyarrow as pa
from pydantic import Field

from patent_pipelines.options import Options
from patent_pipelines.text.ngrams import Counts, count_ngrams
from patent_pipelines.text.stop_words import stop_words


class NgramOptions(Options):
    stem: bool = True
    stop_words: bool = True
    bigrams: bool = True
    title_weight: int = Field(default=3, ge=1, le=100)
    min_df: int = Field(default=2, ge=1)
    max_features: int = Field(default=8_000_000, ge=1, lt=1 << 31)
    sublinear_tf: bool = True


class Analyser(Options):
    """It carries its stop words, so that a saved model does not depend on a library's list."""

    options: NgramOptions
    fields: tuple[str, ...]
    stop_words: dict[str, list[str]]

    @classmethod
    def of(cls, fields: Sequence[str], options: NgramOptions) -> Self:
        dropped = stop_words() if options.stop_words else {}
        return cls(options=options, fields=tuple(fields), stop_words=dropped)

    @property
    def columns(self) -> list[str]:
        return ["lang", *self.fields]

    def count_texts(self, texts: pa.Array, lang: str) -> Counts:
        """Each of `texts` as a document of its own."""
        documents = pa.table(
            {"lang": pa.repeat(pa.scalar(lang, pa.string()), len(texts)), "text": texts}
        )
        return self.model_copy(update={"fields": ("text",)}).count(documents)

    def count(self, documents: pa.Table) -> Counts:
        options = self.options
        weights = {field: options.title_weight if field == "title" else 1 for field in self.fields}
        return count_ngrams(documents, weights, self.stop_words, options.stem, options.bigrams)
