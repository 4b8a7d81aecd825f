"""LightXML as a scorer, with one signal for each field that it has learned."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from patent_pipelines.errors import InputError
from patent_pipelines.features.batch import Batch, Examples
from patent_pipelines.features.excerpts import VIEWS
from patent_pipelines.features.training import Material
from patent_pipelines.lightxml.options import LightXMLOptions
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scorers.base import Scorer
from patent_pipelines.scores import Scores
from patent_pipelines.storage import read_json, write_json


class LightXMLScorer(Scorer):
    """torch is imported only to train and to load."""

    kind = "lightxml"
    options: LightXMLOptions

    def fit(self, examples: Examples) -> Self:
        self._school = self._open_school(self.options)
        taught = (self._school.teach(examples, view) for view in examples.batch.excerpts.views)
        self.committees_, self.fine_tuned_ = list(filter(None, taught)), self._school.fine_tunes
        if not self.committees_:
            raise InputError(
                "Too few training documents share a field for LightXML to learn it. "
                "Add documents, or give lightxml.enabled=false."
            )
        return self

    def refitted(self, examples: Material) -> Self:
        final = copy(self)
        final.committees_ = [
            self._school.refit(each, examples, examples.name) for each in self.committees_
        ]
        return final

    def extended(self, examples: Material) -> Self:
        """The encoders stay, and new heads learn."""
        self._school = self._open_school(
            self.options.model_copy(update={"fine_tune": self.fine_tuned_})
        )
        self.committees_ = self._committees()
        return self.refitted(examples)

    def _open_school(self, options: LightXMLOptions) -> Any:
        from patent_pipelines.lightxml.school import School

        return School(options, self.seed, self.workspace)

    def without_fold(self, examples: Material) -> Self | None:
        """A fine-tuned encoder has seen the fold, and a rare field may be too rare without it."""
        from patent_pipelines.lightxml.syllabus import Syllabus

        views = (each.view for each in self.committees_)
        if self.fine_tuned_ or not all(
            Syllabus.of(examples, v, self.options, 0, False) for v in views
        ):
            return None
        return self.refitted(examples)

    def top(self, batch: Batch, level: Level, k: int) -> Scores:
        """By the best of the fields' scores."""
        proposals = [each.top(batch.excerpts, level, k) for each in self._committees()]
        return Scores.best_of(proposals, k)

    def score(self, batch: Batch, level: Level, candidates: np.ndarray) -> dict[str, np.ndarray]:
        return {
            f"lightxml_{each.view}": each.score(batch.excerpts, level, candidates)
            for each in self._committees()
        }

    def _committees(self) -> list:
        from patent_pipelines.lightxml.committee import vector_cache

        cache = vector_cache(self.workspace, self.fine_tuned_)
        return [replace(each, cache=cache) for each in self.committees_]

    def reads(self, fields: Sequence[str]) -> Sequence[str]:
        return [field for each in self.committees_ for field in VIEWS[each.view]]

    def describe(self) -> dict[str, Any]:
        models = {
            each.view: {member.name: {"epochs": member.epoch} for member in each.members}
            for each in self.committees_
        }
        return super().describe() | {"fine_tuned": self.fine_tuned_, "models": models}

    def save(self, folder: Path) -> None:
        write_json(folder / "lightxml.json", self.describe())
        for each in self.committees_:
            each.save(folder)

    def load(self, folder: Path, levels: tuple[Level, ...]) -> Self:
        from patent_pipelines.lightxml.committee import Committee

        stored = read_json(folder / "lightxml.json")
        self.committees_ = Committee.load_all(folder, list(stored["models"]), self.options)
        self.fine_tuned_ = stored["fine_tuned"]
        return self
