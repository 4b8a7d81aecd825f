from kedro.pipeline import Node, Pipeline

from patent_pipelines.pipelines.ingest.nodes import read_patents


def ingest_pipeline() -> Pipeline:
    return Pipeline(
        [Node(read_patents, "patent_files", "corpus", name="read_patents")], tags="ingest"
    )
