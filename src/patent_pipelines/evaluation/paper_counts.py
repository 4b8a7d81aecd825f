"""A corpus's counts beside those of the paper whose settings it is about to run with."""

import logging

import numpy as np
import pyarrow.compute as pc

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import TRAINING, Split, Target
from patent_pipelines.evaluation.coverage import ENOUGH, citation_coverage
from patent_pipelines.features.cited import CitedCodes
from patent_pipelines.scheme.scheme import Scheme

logger = logging.getLogger(__name__)

PUBLISHED: dict[str, dict[str, float]] = {
    "cpc": {
        "documents of 2010": 215_787,
        "documents of 2011": 221_206,
        "subclasses": 613,
        "subclasses per document": 1.76,
    },
    "ipc": {
        "training documents": 268_254,
        "test documents": 28_017,
        "groups in training": 6_788,
        "groups per training document": 2.21,
        "subgroups in training": 48_932,
        "subgroups per training document": 2.73,
    },
}
"""From section 3 of the CPC paper, and table 4 of the French paper."""


def log_counts(corpus: Corpus, split: Split, target: Target) -> None:
    system, documents = target.system, split.documents
    own = np.setdiff1d(split.rows(*TRAINING, "test"), np.flatnonzero(documents.extra))
    training = np.intersect1d(own, split.rows(*TRAINING))
    facts = corpus.table(["id", "cites", system])
    known = corpus.known_codes(system, np.zeros(len(corpus), bool))
    scheme = Scheme.empty(system).including(known[system])

    def labels(level: str, rows: np.ndarray) -> list[float]:
        found = scheme.at(level, scheme.encode(facts[system].take(rows)))
        return [len(np.unique(found.indices)), found.nnz / len(rows)]

    if system == "cpc":
        years = documents.date.dt.year.iloc[own]
        counts = [(years == 2010).sum(), (years == 2011).sum(), *labels("subclass", own)]
    else:
        sizes = [len(training), len(own) - len(training)]
        counts = [*sizes, *labels("group", training), *labels("subgroup", training)]
    logger.info("%-32s %12s %12s", "", "this corpus", "the paper")
    for (name, published), count in zip(PUBLISHED[system].items(), counts, strict=True):
        form = ",.0f" if isinstance(published, int) else ".2f"
        logger.info("%-32s %12s %12s", name, format(count, form), format(published, form))

    described = corpus.map(lambda t: pc.count(t["description"]).as_py(), ["description"], own)
    if (share := sum(described) / len(own)) < ENOUGH:
        logger.warning(
            "Only %d%% of the documents have a description, which the paper reads.", 100 * share
        )
    if system == "cpc":
        coverage = citation_coverage(CitedCodes.collect(known, scheme).links(facts.take(own)))
        if coverage < ENOUGH:
            logger.warning(
                "Only %d%% of the documents cite a patent whose codes are known, so the citation "
                "score will count for less than in the paper.",
                100 * coverage,
            )
