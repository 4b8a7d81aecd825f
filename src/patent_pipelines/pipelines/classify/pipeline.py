from kedro.pipeline import Node, Pipeline

from patent_pipelines.evaluation.evaluate import predict_test
from patent_pipelines.pipelines.classify import nodes
from patent_pipelines.pipelines.scope import scoped
from patent_pipelines.scorers.panel import KINDS


def classification_pipeline(name: str) -> Pipeline:
    """One node per kind of scorer, whose output is empty when that kind is switched off."""
    split = ["corpus", "params:target", "params:split", "params:test_from", "params:seed"]
    scheme = ["scheme_files", "corpus", "split", "params:target"]
    features = [
        "corpus",
        "split",
        "scheme",
        "params:target",
        "params:ngrams",
        "params:citations.enabled",
    ]
    scorers = [
        Node(
            nodes.scorer_training(kind),
            ["features", f"params:{kind}", "params:ranking.candidates", "params:seed"],
            f"{kind}_scorers",
            name=f"train_{kind}",
            tags="scorers",
        )
        for kind in KINDS
    ]
    ranking = ["features", "params:ranking", *(node.outputs[0] for node in scorers)]
    tested = ["classifier", "corpus", "split"]
    steps = [
        Node(nodes.split_corpus, split, "split", name="split_corpus", tags="features"),
        Node(nodes.build_scheme, scheme, "scheme", name="build_scheme", tags="features"),
        Node(nodes.featurise, features, "features", name="featurise", tags="features"),
        *scorers,
        Node(nodes.learn_ranking, ranking, "classifier", name="learn_ranking", tags="ensemble"),
        Node(predict_test, tested, "predictions", name="predict_test", tags="evaluation"),
        Node(nodes.report, ["predictions", *tested], "report", name="evaluate", tags="evaluation"),
    ]
    return scoped(name, steps)
