"""The pipelines that `kedro run --pipeline` takes."""

from kedro.pipeline import Pipeline

from patent_pipelines.parameters import CLASSIFIERS, SPARSE, STAGED, STAGES
from patent_pipelines.pipelines.classify.pipeline import classification_pipeline
from patent_pipelines.pipelines.cpc_study.pipeline import cpc_study_pipeline
from patent_pipelines.pipelines.download.pipeline import download_pipeline
from patent_pipelines.pipelines.ingest.pipeline import ingest_pipeline, reading_pipeline
from patent_pipelines.pipelines.ipc_study.pipeline import ipc_study_pipeline
from patent_pipelines.pipelines.predict.pipeline import predict_pipeline
from patent_pipelines.sources.merging import OFFICES


def register_pipelines() -> dict[str, Pipeline]:
    ingest = reading_pipeline()
    classifiers = {
        name: ingest + classification_pipeline(name, neural=name != SPARSE) for name in CLASSIFIERS
    }
    stages = {stage: classifiers[STAGED].only_nodes_with_tags(stage) for stage in STAGES}
    stages[STAGES[0]] += ingest
    return {
        "__default__": classifiers[SPARSE],
        **classifiers,
        **stages,
        "cpc_study": ingest + cpc_study_pipeline(),
        "ipc_study": ingest + ipc_study_pipeline(),
        "ingest": ingest_pipeline("ingest"),
        **{f"ingest_{each}": ingest_pipeline(f"ingest_{each}", each) for each in OFFICES},
        "predict": predict_pipeline(),
        "download": download_pipeline(),
    }
