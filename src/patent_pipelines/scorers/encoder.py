"""Documents, titles and nearest patents, matched by a frozen sentence encoder's vectors."""

import logging
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field

from patent_pipelines.arrays import load_array, load_matrix, save_arrays, save_matrix
from patent_pipelines.features.batch import Batch, Examples
from patent_pipelines.lightxml.options import DEFAULT_ENCODERS, default_encoder
from patent_pipelines.linear.matching import Matching
from patent_pipelines.linear.neighbours import Neighbours
from patent_pipelines.linear.vectors import quantised, unit
from patent_pipelines.options import Options
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scheme.titles import subjects
from patent_pipelines.scorers.matching import MatchingScorer
from patent_pipelines.scorers.neighbours import Poll
from patent_pipelines.scores import Scores
from patent_pipelines.storage import read_json, write_json

logger = logging.getLogger(__name__)

VIEW_WEIGHTS = {"abstract": 1.0, "claims": 0.6, "description": 0.4}
NEIGHBOURS = 100
_ARRAYS = ("mean", "vectors", "scales", "direction")


class EncoderOptions(Options):
    enabled: bool = True
    model: str | None = None
    max_length: int = Field(default=128, ge=8, le=512)


class EncoderScorer(MatchingScorer):
    """`vectors_` and `scales_` are the training documents', `quantised`."""

    kind = "encoder"
    options: EncoderOptions

    def fit(self, examples: Examples) -> Self:
        from patent_pipelines.lightxml.encoder import Encoder
        from patent_pipelines.neural.pretrained import pools_first_token

        self.model_ = self.options.model or default_encoder(examples.batch.excerpts)
        logger.info("encoder: %s, on documents and titles.", self.model_)
        self.encoder_ = Encoder.fetch(self.model_, self.options.max_length).freeze()
        self.first_token_ = self.model_ in DEFAULT_ENCODERS or pools_first_token(self.model_)
        return self.extended(examples)

    def extended(self, examples: Examples) -> Self:
        """The encoder stays."""
        texts = subjects(scheme := examples.batch.scheme).to_pylist()
        titles = self.encoder_.short_sentences(texts, self.first_token_, self.workspace.cache)
        self._matchings = {level: Matching(scheme, level, titles) for level in examples.levels}
        return self.refitted(examples)

    def refitted(self, examples: Examples) -> Self:
        fitted, plain = copy(self), self._plain(examples.batch)
        fitted.mean_, fitted.labels_ = plain.mean(axis=0), examples.labels
        vectors = unit(plain - fitted.mean_)
        fitted.vectors_, fitted.scales_ = quantised(vectors)
        fitted.direction_ = self._matchings[examples.levels[:2][-1]].direction(examples.labels)
        vars(fitted).pop("_vectors", None)
        fitted.match(self._matchings, vectors, examples)
        return fitted

    def embed(self, batch: Batch) -> np.ndarray:
        return unit(self._plain(batch) - self.mean_)

    def top(self, batch: Batch, level: Level, k: int) -> Scores:
        both = [super().top(batch, level, k), self._poll(batch).top(level, k)]
        return Scores.best_of(both, k)

    def score(self, batch: Batch, level: Level, candidates: np.ndarray) -> dict[str, np.ndarray]:
        return super().score(batch, level, candidates) | self._poll(batch).score(candidates)

    def familiarity(self, batch: Batch) -> list[np.ndarray]:
        return [
            self._poll(batch).neighbours.closeness(),
            self.matches(batch).documents @ self.direction_,
        ]

    def _plain(self, batch: Batch) -> np.ndarray:
        """The weighted mean over the fields that a document has."""
        texts, encoder = batch.excerpts, self.encoder_
        found = np.zeros((len(batch), encoder.model.config.hidden_size), np.float32)
        for view in texts.views:
            pooled = texts.vectors(view, encoder, self.workspace.cache)
            own = encoder.sentences(pooled, self.first_token_)
            found[texts.rows_with(view)] += VIEW_WEIGHTS[view] * own
        return unit(found)

    def _poll(self, batch: Batch) -> Poll:
        def poll() -> Poll:
            found = Neighbours.by_vectors(self.matches(batch).documents, self._vectors, NEIGHBOURS)
            return Poll("encoder_neighbours", batch, found, self.labels_)

        return batch.once((self, "poll"), poll)

    @cached_property
    def _vectors(self) -> np.ndarray:
        return self.vectors_ * self.scales_[:, None]

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"model": self.model_, "first_token": self.first_token_}

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_arrays(folder, **{name: getattr(self, f"{name}_") for name in _ARRAYS})
        save_matrix(folder / "labels", [self.labels_])
        self.encoder_.save(folder)
        write_json(folder / "encoder.json", self.describe() | {"in": self.encoder_.fingerprint})

    def load(self, folder: Path, levels: tuple[Level, ...]) -> Self:
        from patent_pipelines.lightxml.encoder import Encoder

        self.load_matchers(folder, levels)
        self.mean_, self.vectors_, self.scales_, self.direction_ = (
            load_array(folder, name) for name in _ARRAYS
        )
        self.labels_, stored = load_matrix(folder / "labels"), read_json(folder / "encoder.json")
        self.encoder_ = Encoder.load(folder / stored["in"], self.options.max_length)
        self.model_, self.first_token_ = stored["model"], stored["first_token"]
        return self
