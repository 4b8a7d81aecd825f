"""Tables 5 to 8 and figure 2 of the French paper (Zuo et al., section 5), on any corpus.

A cell is one method, at one level, on one field. It trains on `fit` and is scored on the test
documents that have the field. `tune` gives the ensemble its weights.
"""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from patent_pipelines.arrays import load_array, save_arrays
from patent_pipelines.cache import Cache, Workspace
from patent_pipelines.errors import InputError
from patent_pipelines.evaluation.ipc_materials import METHODS, Materials, Method
from patent_pipelines.features.batch import Examples
from patent_pipelines.lightxml.options import LightXMLOptions
from patent_pipelines.metrics import RANKS, ranking_metrics
from patent_pipelines.ranking.base import Validation
from patent_pipelines.ranking.rankers import WeightedRanker
from patent_pipelines.scheme.symbols import Level
from patent_pipelines.scores import Evidence, Scores, union
from patent_pipelines.storage import read_json, scratch_in, write_json

logger = logging.getLogger(__name__)

KEPT_RANKS = 100
"""Of each baseline, for the ensemble."""
ALL = "all"
"""In the place of one encoder or one field."""


@dataclass(frozen=True)
class IpcStudy:
    materials: Materials
    options: LightXMLOptions
    seed: int
    cache: Cache

    def write(self, folder: Path) -> None:
        """Fill `folder` with one file per cell, keeping those that an earlier attempt left."""
        cells = [
            (level, name, view)
            for name, method in METHODS.items()
            for level in method.levels
            for view in self.materials.views(method)
        ]
        from patent_pipelines.lightxml.school import fine_tunes

        # An attempt on another device must not mix its cells with these.
        done = folder / ("fine-tuned" if fine_tunes(self.options) else "frozen")
        rows: list[dict[str, Any]] = []
        with scratch_in(folder, resume=True) as scratch:
            for number, (level, name, view) in enumerate(cells, 1):
                place = done / f"{level}.{name}.{view}"
                if not (place / "figures.json").exists():
                    logger.info("Cell %d of %d: %s", number, len(cells), place.name)
                    parts = self.materials.parts(METHODS[name], level, scratch)
                    with scratch_in(scratch, resume=True) as checkpoints:
                        figures = self._cell(parts, METHODS[name], view, place, checkpoints)
                        write_json(place / "figures.json", figures)
                where = {"level": level, "method": name, "view": view}
                rows += [where | each for each in read_json(place / "figures.json")]
            for level in METHODS["baseline"].levels:
                where = {"level": level, "method": "ensemble", "view": ALL}
                rows += [where | each for each in self._ensemble(level, done, scratch)]
        if not rows:
            raise InputError("Too few documents share a field for any model of the study.")
        pd.DataFrame(rows).to_parquet(folder / "cells.parquet")

    def _cell(
        self, parts: dict[str, Examples], method: Method, view: str, place: Path, scratch: Path
    ) -> list[dict[str, Any]]:
        """The figures of the encoders together, then of each. None if documents are too few."""
        from patent_pipelines.lightxml.school import School

        options = self.options.model_copy(update=method.changes)
        name = place.name.removesuffix(f".{view}")
        school = School(options, self.seed, Workspace(self.cache, scratch), name)
        committee, test = school.teach(parts["fit"], view), parts["test"]
        (level,) = test.levels
        if committee is None or not len(_judged(test, level, test.batch.excerpts.rows_with(view))):
            return []
        if method is METHODS["baseline"]:
            for name in ("tune", "test"):
                ranked = committee.top(parts[name].batch.excerpts, level, KEPT_RANKS)
                save_arrays(place / name, **vars(ranked))
        committees = {ALL: committee}
        committees |= {m.name: replace(committee, members=[m]) for m in committee.members}
        trained = {"trained": len(parts["fit"].batch.excerpts.rows_with(view))}
        return [
            {"encoder": name, "fine_tuned": school.fine_tunes, **trained}
            | _figures(each.top(test.batch.excerpts, level, max(RANKS)), test, level)
            for name, each in committees.items()
        ]

    def _ensemble(self, level: Level, cells: Path, scratch: Path) -> list[dict[str, Any]]:
        places = [path.parent for path in sorted(cells.glob(f"{level}.baseline.*/test"))]
        if not places:
            return []
        parts, evidence = self.materials.parts(METHODS["baseline"], level, scratch), {}
        for name in ("tune", "test"):
            ranked = [
                Scores(*(load_array(place / name, array) for array in ("labels", "values")))
                for place in places
            ]
            labels = union(ranked)
            signals = np.stack([each.at(labels) for each in ranked])
            evidence[name] = Evidence(labels, signals, tuple(place.name for place in places))
        gold = parts["tune"].targets(level)
        tuning = Validation(evidence["tune"], gold, np.zeros(gold.shape[0]))
        ranker = WeightedRanker().fit(tuning[np.flatnonzero(np.diff(gold.indptr))])
        return [{"encoder": ALL} | _figures(ranker.rank(evidence["test"]), parts["test"], level)]


def _judged(test: Examples, level: Level, rows: np.ndarray) -> np.ndarray:
    return rows[np.diff(test.targets(level).indptr)[rows] > 0]


def _figures(ranked: Scores, test: Examples, level: Level) -> dict[str, float]:
    rows = _judged(test, level, np.flatnonzero(ranked.listed.any(axis=1)))
    gold = test.targets(level)[rows]
    return {"documents": len(rows), **ranking_metrics(ranked.labels[rows], gold)}
