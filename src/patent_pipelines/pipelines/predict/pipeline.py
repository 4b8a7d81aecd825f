from kedro.pipeline import Node, Pipeline

from patent_pipelines.pipelines.predict.nodes import predict


def predict_pipeline() -> Pipeline:
    inputs = ["given_model", "input_files", "scheme_files", "params:predict", "params:ingest"]
    return Pipeline([Node(predict, inputs, "predict__predictions", name="predict")])
