"""Tables 2 and 3 of the CPC paper (Tran and Kavuluru, section 5), on any corpus.

The corpus is divided into two pools. One split of the tuning pool gives the rankers. Each repeat
then splits the scoring pool at random, trains the scorers and cut-offs anew and scores the rest.
"""

import logging
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from patent_pipelines.cache import Workspace
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import TRAINING, Split, SplitOptions, Target, candidates, divide
from patent_pipelines.errors import InputError
from patent_pipelines.evaluation.coverage import citation_coverage
from patent_pipelines.features.batch import Examples
from patent_pipelines.features.counted import CountedCorpus
from patent_pipelines.metrics import label_counts, ranking_metrics, set_metrics
from patent_pipelines.options import Options
from patent_pipelines.parallel import job_random
from patent_pipelines.ranking.base import Validation
from patent_pipelines.ranking.cutoffs import CUTOFFS, Cutoff
from patent_pipelines.ranking.decision import validate
from patent_pipelines.ranking.rankers import RANKERS, Ranker
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scheme.symbols import levels_to
from patent_pipelines.scorers.citations import CitationOptions, CitationScorer
from patent_pipelines.scorers.hierarchy import HierarchyOptions, HierarchyScorer
from patent_pipelines.scorers.panel import Panel
from patent_pipelines.storage import read_json, scratch_in, write_json
from patent_pipelines.text.analyser import Analyser, NgramOptions

logger = logging.getLogger(__name__)

PAPER_YEARS = (2010, 2011)


@dataclass(frozen=True)
class Variant:
    ranker: str
    cutoff: str
    citations: bool = True

    def __str__(self) -> str:
        return f"{self.ranker} + {self.cutoff}" + ("" if self.citations else ", no citations")


VARIANTS = [
    *(Variant(r, c) for r in ("grid", "stacked") for c in ("linear", "tree", "selective")),
    Variant("grid", "selective", citations=False),
]


class StudyOptions(Options):
    repeats: int = Field(default=30, ge=2)
    held_share: float = Field(default=0.3, gt=0, lt=1)
    sao: bool = True


def choose_pools(corpus: Corpus, target: Target, test_from: date | None, seed: int) -> Split:
    """A split whose `test` part is the scoring pool, and whose training part is the tuning pool.

    When 2010 and 2011 each hold a quarter of the documents or more, they are the pools.
    """
    frame = candidates(corpus, target)
    years = frame.date.dt.year[(frame.part == "fit") & (frame.split != "extra")]
    if test_from or min((years == year).mean() for year in PAPER_YEARS) < 0.25:
        return divide(frame, SplitOptions(test_share=0.5), test_from, seed)
    if (frame.split == "test").any():
        logger.warning("The study follows the paper's years, not the split column.")
    frame.loc[years.index[~years.isin(PAPER_YEARS)], "part"] = "other year"
    frame["split"] = frame.split.where(frame.split == "extra")
    pools = divide(frame, SplitOptions(), date(PAPER_YEARS[1], 1, 1), seed)
    return replace(pools, method="by year: 2010 tunes and 2011 scores")


def tuning_pool(pools: Split) -> np.ndarray:
    rows = pools.rows("fit", "tune")
    return rows[~pools.documents.extra.to_numpy()[rows]]


@dataclass(frozen=True)
class CpcStudy:
    corpus: Corpus
    pools: Split
    scheme: Scheme
    target: Target
    ngrams: NgramOptions
    hierarchy: HierarchyOptions
    candidates: int
    options: StudyOptions
    seed: int

    def write(self, folder: Path) -> None:
        """Fill `folder` with one file per repeat, keeping those that an earlier attempt left."""
        cells = [
            folder / f"repeat-{repeat:03}.json" for repeat in range(1, self.options.repeats + 1)
        ]
        if done := sum(cell.exists() for cell in cells):
            logger.info("Resuming: %d of %d repeats are done.", done, len(cells))
        with scratch_in(folder) as scratch:
            rows = self.pools.rows(*TRAINING, "test")
            analyser = Analyser.of(self.target.fields, self.ngrams)
            counted = CountedCorpus.count(
                self.corpus, rows, self.scheme, analyser, scratch / "counts"
            )
            rankers = self._rankers(counted, folder / "rankers", scratch)
            for repeat, cell in enumerate(cells, 1):
                if not cell.exists():
                    trial = self._trial(counted, self.pools.rows("test"), repeat, scratch)
                    scored = [trial.score(variant, rankers[variant]) for variant in VARIANTS]
                    write_json(cell, [{"repeat": repeat} | figures for figures in scored])
                    logger.info("Repeat %d of %d is done.", repeat, len(cells))
        table = pd.DataFrame([row for cell in cells for row in read_json(cell)])
        table.to_parquet(folder / "cells.parquet")

    def _rankers(
        self, counted: CountedCorpus, folder: Path, scratch: Path
    ) -> dict[Variant, Ranker]:
        if not (folder / "done.json").exists():
            trial = self._trial(counted, tuning_pool(self.pools), 0, scratch)
            for number, variant in enumerate(VARIANTS):
                fitted = RANKERS[variant.ranker]().fit(
                    trial.validations[variant], trial.cutoffs[variant.cutoff]
                )
                fitted.save(folder / str(number))
            write_json(folder / "done.json", list(map(str, VARIANTS)))
        return {
            v: RANKERS[v.ranker]().load(folder / str(number)) for number, v in enumerate(VARIANTS)
        }

    def _trial(
        self, counted: CountedCorpus, pool: np.ndarray, repeat: int, scratch: Path
    ) -> "Trial":
        """Train on `extra` and most of `pool`, and score the rest. Repeat 0 is for tuning."""
        random = job_random(self.seed, repeat)
        kin = self.pools.documents.kin.to_numpy()
        extra = np.intersect1d(
            self.pools.rows(*TRAINING), np.flatnonzero(self.pools.documents.extra)
        )
        families = random.permutation(np.unique(kin[pool]))
        hidden = np.isin(kin, families[: max(1, round(self.options.held_share * len(families)))])
        taught = np.union1d(pool, extra)
        parts = {scratch / "train": taught[~hidden[taught]], scratch / "held": pool[hidden[pool]]}
        if repeat == 0:
            hidden |= self.pools.kin_of("test")
        featuriser = counted.fit(parts[scratch / "train"], hidden, citations=True)
        counted.featurise(featuriser, parts)
        level = self.target.level
        train, held = (Examples.load(part, self.scheme, levels_to(level)) for part in parts)
        if not (train.targets(level).nnz and held.targets(level).nnz):
            raise InputError(f"Too few documents have codes at {level} level to split them again.")

        # They copy the features, so they come before the scorer's weights are in memory.
        cutoffs = {name: CUTOFFS[name](level).fit(train) for name in {v.cutoff for v in VARIANTS}}
        seed = int(random.integers(1 << 31))
        text = HierarchyScorer(self.hierarchy, seed, Workspace(scratch=scratch)).fit(train)
        cited = CitationScorer(CitationOptions()).fit(train)
        proposals = [scorer.top(held.batch, level, self.candidates) for scorer in (text, cited)]
        evidence = {
            True: Panel({"text": text, "cited": cited}).rate(held.batch, level, proposals),
            False: Panel({"text": text}).rate(held.batch, level, proposals[:1]),
        }
        validations = {
            v: validate(held, evidence[v.citations], cutoffs[v.cutoff]) for v in VARIANTS
        }
        return Trial(validations, cutoffs, citation_coverage(held.batch.cites))


@dataclass(frozen=True)
class Trial:
    """One split's held-out documents, as each variant sees them."""

    validations: dict[Variant, Validation]
    cutoffs: dict[str, Cutoff]
    citation_coverage: float

    def score(self, variant: Variant, ranker: Ranker) -> dict[str, Any]:
        held = self.validations[variant]
        ranked = ranker.rank(held.evidence)
        selected = self.cutoffs[variant.cutoff].select(ranked, held.expected)
        return {
            "variant": str(variant),
            "documents": len(held),
            "citation_coverage": self.citation_coverage,
            "p_at_1": ranking_metrics(ranked.labels, held.gold)["p_at_1"],
            **set_metrics(label_counts(ranked.labels, selected, held.gold)),
        }
