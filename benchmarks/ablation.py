"""What each signal and feature adds to the learned ranker, on held-out training documents.

python -m benchmarks.ablation DATA_DIR PIPELINE, after that pipeline has run with its defaults.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from patent_pipelines.assembly import hear
from patent_pipelines.cache import Cache
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import Split
from patent_pipelines.features.training import TrainingSet
from patent_pipelines.parallel import run_jobs
from patent_pipelines.ranking.contributions import cross_validated, whole_documents, without
from patent_pipelines.ranking.decision import FOLDS, RankingOptions
from patent_pipelines.ranking.learned import STEPS
from patent_pipelines.scorers.panel import KINDS, TrainedScorers


def variants(evidence, scorers):
    yield "everything", evidence
    for kind, scorer in scorers.items():
        own = list(filter(scorer.gives, evidence.names))
        yield f"no {kind}", without(evidence, own)
        for name in own[1:]:
            yield f"no {name} signal", without(evidence, [name])
    context = evidence.context
    smaller = {name: getattr(context, name)[:0] for name in ("parents", "children", "priors")}
    for name, array in (smaller | {"traits": context.traits[:, :0]}).items():
        yield f"no {name}", replace(evidence, context=replace(context, **{name: array}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("pipeline")
    data, pipeline = vars(parser.parse_args()).values()
    folders = [data / "05_model_input" / pipeline / kind for kind in KINDS]
    hearing, examiner = hear(
        TrainingSet.load(data / "04_feature" / pipeline),
        Corpus.load(data / "02_intermediate" / "corpus"),
        Split.load(data / "03_primary" / pipeline / "split"),
        RankingOptions(),
        0,
        Cache(data / "cache"),
        [TrainedScorers.load(folder) for folder in folders if folder.exists()],
    )
    table = {}
    for level in hearing.evidence:
        rows = whole_documents(hearing, level)

        def judge(variant, rows=rows):
            return variant[0], cross_validated(replace(rows, evidence=variant[1]), FOLDS, STEPS)

        for name, found in run_jobs(judge, variants(rows.evidence, examiner.panel.scorers)):
            cell = f"{100 * found['p_at_1']:.1f} / {100 * found['average_precision']:.1f}"
            table.setdefault(name, []).append(cell)
    print(f"P@1 / average precision on {len(rows):,} documents:", *hearing.evidence)
    for name, cells in table.items():
        print("|", " | ".join([name, *cells]), "|")


if __name__ == "__main__":
    main()
