from collections.abc import Callable
from functools import partial
from pathlib import Path

from patent_pipelines.sources.files import PatentFiles
from patent_pipelines.sources.ingest import ingest


def read_patents(files: PatentFiles) -> Callable[[Path], None]:
    return partial(ingest, files)
