from kedro.pipeline import Node, Pipeline

from patent_pipelines.pipelines.download.nodes import download_sources


def download_pipeline() -> Pipeline:
    return Pipeline(
        [Node(download_sources, "params:download", "downloads", name="download_sources")],
        tags="download",
    )
