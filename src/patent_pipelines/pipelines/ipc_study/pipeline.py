from kedro.pipeline import Node, Pipeline

from patent_pipelines.pipelines.ipc_study.nodes import run_cells, tabulate
from patent_pipelines.pipelines.prepare.pipeline import preparation
from patent_pipelines.pipelines.scope import scoped


def ipc_study_pipeline() -> Pipeline:
    settings = ["target", "ngrams", "extraction", "lightxml", "study.sao", "seed"]
    cells = ["corpus", "translations", "scheme", "cache", *(f"params:{s}" for s in settings)]
    steps = [
        *preparation(translates=True),
        Node(run_cells, cells, "cells", name="run_cells"),
        Node(tabulate, ["cells", "corpus", "translations"], "report", name="tabulate"),
    ]
    return scoped("ipc_study", steps)
