from collections.abc import Callable
from pathlib import Path

import pandas as pd

from patent_pipelines.cache import Cache
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import Target
from patent_pipelines.evaluation.ipc_materials import Materials
from patent_pipelines.evaluation.ipc_study import IpcStudy
from patent_pipelines.evaluation.ipc_tables import summarise
from patent_pipelines.evaluation.report import Report
from patent_pipelines.features.excerpts import ExtractionOptions
from patent_pipelines.lightxml.options import LightXMLOptions
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.text.analyser import NgramOptions
from patent_pipelines.translation.documents import Translations


def run_cells(
    corpus: Corpus,
    translations: Translations,
    scheme: Scheme,
    cache: Cache,
    target: Target,
    ngrams: NgramOptions,
    extraction: ExtractionOptions,
    options: LightXMLOptions,
    sao: bool,
    seed: int,
) -> Callable[[Path], None]:
    materials = Materials(*translations.joined(corpus), scheme, target, ngrams, extraction, sao)
    return IpcStudy(materials, options, seed, cache).write


def tabulate(cells: pd.DataFrame, corpus: Corpus, translations: Translations) -> Report:
    return Report.of_ipc_study(
        summarise(cells, corpus, translations.split, translations.translator)
    )
