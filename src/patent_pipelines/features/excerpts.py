"""The short texts that encoders read: a field's opening, or what is extracted from it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from patent_pipelines.cache import Cache
from patent_pipelines.options import Options
from patent_pipelines.storage import read_json, write_json
from patent_pipelines.text.sao import sao_texts
from patent_pipelines.text.textrank import summaries

VIEWS = {"abstract": ("title", "abstract"), "claims": ("claims",), "description": ("description",)}
"""The French paper trains one model on each of these."""
LONGEST_EXCERPT = 4000
"""In characters: more than the 512 tokens that an encoder can take."""
EXCERPTER = "excerpter.json"


class ExtractionOptions(Options):
    claims: Literal["opening", "textrank", "sao"] = "opening"
    description: Literal["opening", "textrank"] = "opening"
    share: float = Field(default=0.2, gt=0, le=1)
    french_parser: str = "fr_core_news_md"
    english_parser: str = "en_core_web_sm"

    def parser(self, lang: str) -> str:
        return self.french_parser if lang == "fr" else self.english_parser


class Excerpter(Options):
    fields: tuple[str, ...]
    options: ExtractionOptions

    @property
    def views(self) -> list[str]:
        return [view for view, fields in VIEWS.items() if set(fields) & set(self.fields)]

    def excerpts(self, documents: pa.Table) -> pa.Table:
        """`lang`, and a column for each view, which is null where its fields are."""
        columns = {view: self._view(documents, view) for view in self.views}
        return pa.table({"lang": documents["lang"], **columns})

    def save(self, folder: Path) -> None:
        write_json(folder / EXCERPTER, self.model_dump())

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**read_json(folder / EXCERPTER))

    def _view(self, documents: pa.Table, view: str) -> pa.Array:
        fields = [name for name in VIEWS[view] if name in self.fields]
        method = getattr(self.options, view, "opening")
        starts = [pc.utf8_slice_codeunits(documents[name], 0, LONGEST_EXCERPT) for name in fields]
        texts = [_joined(*parts) for parts in zip(*(s.to_pylist() for s in starts), strict=True)]
        french = pc.equal(documents["lang"], "fr").fill_null(False).to_numpy()
        for lang, spoken in [("fr", french), ("en", ~french)]:
            rows = np.flatnonzero(spoken & documents[fields[-1]].is_valid().to_numpy())
            if method != "opening" and len(rows):
                extracts = self._extract(documents.take(rows), view, method, lang)
                for row, extract in zip(rows, extracts, strict=True):
                    texts[row] = extract or texts[row]
        return pa.array([text[:LONGEST_EXCERPT] or None for text in texts], pa.large_string())

    def _extract(self, documents: pa.Table, view: str, method: str, lang: str) -> list[str]:
        texts = documents[view].to_pylist()
        if method == "sao":
            return sao_texts(texts, lang, self.options.parser(lang), 2 * LONGEST_EXCERPT)
        titles = documents["title"].to_pylist() if "title" in self.fields else [None] * len(texts)
        return list(map(_joined, titles, summaries(texts, lang, self.options.share)))


def _joined(*texts: str | None) -> str:
    """Offices print many titles in capitals, which a cased tokenizer cuts into shreds."""
    cased = [text.capitalize() if text.isupper() else text for text in texts if text]
    *heads, last = cased or [""]
    return ". ".join([*(head.rstrip(".") for head in heads), last])


@dataclass(frozen=True)
class Texts:
    """A batch's excerpts. In training, `table` also has the split's `kin` and `extra`.

    `encoded` keeps an encoder's vectors for other levels and scorers.
    """

    table: pa.Table
    encoded: dict[Any, np.ndarray] = field(default_factory=dict)

    @property
    def views(self) -> list[str]:
        return [view for view in VIEWS if view in self.table.column_names]

    def rows_with(self, view: str) -> np.ndarray:
        return np.flatnonzero(self.table[view].is_valid().to_numpy())

    def of(self, view: str, rows: np.ndarray) -> list[str]:
        return self.table[view].take(rows).to_pylist()

    def vectors(self, view: str, encoder: Any, cache: Cache) -> np.ndarray:
        """Of the `rows_with` that view, under a frozen `Encoder`."""
        if (key := (view, encoder.fingerprint, encoder.max_length)) not in self.encoded:
            self.encoded[key] = encoder.vectors(self.of(view, self.rows_with(view)), cache)
        return self.encoded[key]

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """Memory-mapped, if `Extracts.select` has written into `folder`."""
        path = folder / "texts.arrow"
        return cls(pa.ipc.open_file(pa.memory_map(str(path))).read_all()) if path.exists() else None
