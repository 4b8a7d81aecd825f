from kedro.pipeline import Node, Pipeline

from patent_pipelines.pipelines.cpc_study.nodes import (
    divide_into_pools,
    list_labels,
    run_repeats,
    tabulate,
)
from patent_pipelines.pipelines.scope import scoped


def cpc_study_pipeline() -> Pipeline:
    pools = ["corpus", "params:target", "params:test_from", "params:seed", "params:beside_paper"]
    settings = ["target", "ngrams", "hierarchy", "ranking.candidates", "study", "seed"]
    repeats = ["corpus", "split", "scheme", *(f"params:{setting}" for setting in settings)]
    steps = [
        Node(divide_into_pools, pools, "split", name="choose_pools"),
        Node(list_labels, ["corpus", "params:target"], "scheme", name="list_labels"),
        Node(run_repeats, repeats, "cells", name="run_repeats"),
        Node(tabulate, ["cells", "corpus", "split", "params:target"], "report", name="tabulate"),
    ]
    return scoped("cpc_study", steps)
