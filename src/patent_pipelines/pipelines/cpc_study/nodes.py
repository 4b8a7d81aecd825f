from collections.abc import Callable
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import Split, Target
from patent_pipelines.evaluation.cpc_study import CpcStudy, StudyOptions, choose_pools
from patent_pipelines.evaluation.cpc_tables import summarise
from patent_pipelines.evaluation.paper_counts import log_counts
from patent_pipelines.evaluation.report import Report
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scorers.hierarchy import HierarchyOptions
from patent_pipelines.sources.schemes import scheme_for
from patent_pipelines.text.analyser import NgramOptions


def divide_into_pools(
    corpus: Corpus, target: Target, test_from: date | None, seed: int, beside_paper: bool
) -> Split:
    pools = choose_pools(corpus, target, test_from, seed)
    if beside_paper:
        log_counts(corpus, pools, target)
    return pools


def list_labels(corpus: Corpus, target: Target) -> Scheme:
    """Every label of the corpus, since any document trains in some repeat."""
    return scheme_for(corpus, target.system, np.zeros(len(corpus), bool))


def run_repeats(
    corpus: Corpus,
    pools: Split,
    scheme: Scheme,
    target: Target,
    ngrams: NgramOptions,
    hierarchy: HierarchyOptions,
    candidates: int,
    options: StudyOptions,
    seed: int,
) -> Callable[[Path], None]:
    return CpcStudy(
        corpus, pools, scheme, target, ngrams, hierarchy, candidates, options, seed
    ).write


def tabulate(cells: pd.DataFrame, corpus: Corpus, pools: Split, target: Target) -> Report:
    return Report.of_cpc_study(summarise(cells, corpus, pools, target))
