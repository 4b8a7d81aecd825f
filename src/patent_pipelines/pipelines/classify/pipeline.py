from kedro.pipeline import Node, Pipeline

from patent_pipelines.assembly import assemble
from patent_pipelines.evaluation.evaluate import predict_test
from patent_pipelines.pipelines.classify import nodes
from patent_pipelines.pipelines.prepare.pipeline import preparation
from patent_pipelines.pipelines.scope import scoped
from patent_pipelines.scorers.panel import KINDS, NEURAL


def classification_pipeline(name: str, neural: bool) -> Pipeline:
    """One node per kind of scorer, whose output is empty when that kind is switched off.

    Each node is tagged with its stage. Without `neural` ones, the first stage is `features`.
    """
    translations, extracts = (["translations"], ["extracts"]) if neural else ([], [])
    settings = ["params:target", "params:ngrams", "params:citations.enabled"]
    features = ["corpus", "split", "scheme", *settings, *translations, *extracts]
    extraction = ["corpus", "translations", "params:target", "params:extraction"]
    scorers = [
        Node(
            nodes.scorer_training(kind),
            ["features", f"params:{kind}", "params:seed"] + ["cache"] * (kind in NEURAL),
            f"{kind}_scorers",
            name=f"train_{kind}",
            tags="lightxml" if kind == "lightxml" else "ensemble",
        )
        for kind in KINDS
        if neural or kind not in NEURAL
    ]
    ranking = ["features", "corpus", "split", "params:ranking", "params:seed", "cache"]
    ranking += [node.outputs[0] for node in scorers]
    tested = ["tested_classifier", "corpus", "split"]
    judged = ["predictions", *tested, "routing_file", *translations]
    released = [*tested, "params:refit", "cache", *translations]
    first, second = ("translate", "lightxml") if neural else ("features", "features")
    steps = [
        *(node.tag(first) for node in preparation(neural)),
        *[Node(nodes.extract, extraction, "extracts", name="extract", tags="extract")] * neural,
        Node(nodes.featurise, features, "features", name="featurise", tags=second),
        *scorers,
        Node(assemble, ranking, "tested_classifier", name="learn_ranking", tags="ensemble"),
        Node(nodes.save, released, "classifier", name="save_classifier", tags="ensemble"),
        Node(
            predict_test, [*tested, "cache"], "predictions", name="predict_test", tags="evaluation"
        ),
        Node(nodes.report, judged, "report", name="evaluate", tags="evaluation"),
    ]
    return scoped(name, steps)
