from kedro.pipeline import Node, Pipeline

from patent_pipelines.pipelines.ingest.nodes import patent_reading, report_corpus


def reading_pipeline(office: str | None = None) -> Pipeline:
    inputs = ["patent_files", "scheme_files", "params:ingest", "cache"]
    name = f"read_{office}_patents" if office else "read_patents"
    return Pipeline([Node(patent_reading(office), inputs, "corpus", name=name)], tags="ingest")


def ingest_pipeline(name: str, office: str | None = None) -> Pipeline:
    report = Node(report_corpus, "corpus", f"{name}__report", name=f"{name}.report_corpus")
    return reading_pipeline(office) + Pipeline([report])
