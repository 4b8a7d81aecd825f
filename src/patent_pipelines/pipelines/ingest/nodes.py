from collections.abc import Callable
from functools import partial
from pathlib import Path

from patent_pipelines.cache import Cache
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.evaluation.data_report import describe
from patent_pipelines.evaluation.report import Report
from patent_pipelines.sources.files import GivenFiles, PatentFiles
from patent_pipelines.sources.ingest import ingest
from patent_pipelines.sources.options import IngestOptions


def patent_reading(office: str | None) -> Callable[..., Callable[[Path], None]]:
    def read_patents(
        files: PatentFiles, schemes: GivenFiles, options: IngestOptions, cache: Cache
    ) -> Callable[[Path], None]:
        return partial(ingest, files, schemes, options, cache, office)

    return read_patents


def report_corpus(corpus: Corpus) -> Report:
    return Report.of_corpus(describe(corpus))
