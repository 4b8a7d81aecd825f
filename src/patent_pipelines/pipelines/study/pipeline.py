from kedro.pipeline import Node, Pipeline

from patent_pipelines.evaluation.cpc_study import choose_pools
from patent_pipelines.pipelines.scope import scoped
from patent_pipelines.pipelines.study.nodes import list_labels, run_repeats, tabulate


def study_pipeline(name: str) -> Pipeline:
    pools = ["corpus", "params:target", "params:test_from", "params:seed"]
    settings = ["target", "ngrams", "hierarchy", "ranking.candidates", "study", "seed"]
    repeats = ["corpus", "split", "scheme", *(f"params:{setting}" for setting in settings)]
    steps = [
        Node(choose_pools, pools, "split", name="choose_pools"),
        Node(
            list_labels, ["scheme_files", "corpus", "params:target"], "scheme", name="list_labels"
        ),
        Node(run_repeats, repeats, "cells", name="run_repeats"),
        Node(tabulate, ["cells", "corpus", "split", "params:target"], "report", name="tabulate"),
    ]
    return scoped(name, steps)
