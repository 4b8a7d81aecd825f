"""The pipelines that `kedro run --pipeline` takes."""

from kedro.pipeline import Pipeline

from patent_pipelines.parameters import CLASSIFIERS, STUDY
from patent_pipelines.pipelines.classify.pipeline import classification_pipeline
from patent_pipelines.pipelines.ingest.pipeline import ingest_pipeline
from patent_pipelines.pipelines.study.pipeline import study_pipeline


def register_pipelines() -> dict[str, Pipeline]:
    ingest = ingest_pipeline()
    classifiers = {name: ingest + classification_pipeline(name) for name in CLASSIFIERS}
    return {
        "__default__": classifiers["cpc_sparse"],
        **classifiers,
        STUDY: ingest + study_pipeline(STUDY),
        "ingest": ingest,
    }
