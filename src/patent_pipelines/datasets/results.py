"""How each kind of result is read back, and previewed in `kedro viz`."""

import json
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from kedro_datasets._typing import JSONPreview, TablePreview

from patent_pipelines.classifier import Classifier
from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import Split
from patent_pipelines.datasets.folder import FolderDataset, table_preview
from patent_pipelines.evaluation.report import Report
from patent_pipelines.features.extracts import Extracts
from patent_pipelines.features.training import TrainingSet
from patent_pipelines.scheme.scheme import Scheme
from patent_pipelines.scorers.panel import TrainedScorers
from patent_pipelines.storage import read_json
from patent_pipelines.translation.documents import Translations
from patent_pipelines.translation.stored import StoredTranslator


class CorpusDataset(FolderDataset):
    read = staticmethod(Corpus.load)

    def preview(self) -> TablePreview:
        return table_preview(self.load().head(20).to_pandas())


class SplitDataset(FolderDataset):
    read = staticmethod(Split.load)

    def preview(self) -> TablePreview:
        return table_preview(
            pd.DataFrame(self.load().sizes().items(), columns=["part", "documents"])
        )


class SchemeDataset(FolderDataset):
    read = staticmethod(Scheme.load)

    def preview(self) -> TablePreview:
        return table_preview(self.load().labels[:20].to_pandas())


class TranslatorDataset(FolderDataset):
    read = staticmethod(StoredTranslator.load)

    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps(self.load().summary or {"enabled": False}))


class TranslationsDataset(FolderDataset):
    read = staticmethod(Translations.load)

    def preview(self) -> TablePreview:
        documents = self.load().documents
        return table_preview(documents.head(20).to_pandas() if len(documents) else pd.DataFrame())


class ExtractsDataset(FolderDataset):
    read = staticmethod(Extracts.load)

    def preview(self) -> TablePreview:
        return table_preview(next(self.load().file.iter_batches(20)).to_pandas())


class FeaturesDataset(FolderDataset):
    read = staticmethod(TrainingSet.load)

    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps(self.load().summary))


class ScorersDataset(FolderDataset):
    resumes = True
    read = staticmethod(TrainedScorers.load)

    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps(read_json(self.current() / "both" / "scorers.json")))


class ClassifierDataset(FolderDataset):
    read = staticmethod(Classifier.load)

    def preview(self) -> JSONPreview:
        return JSONPreview(json.dumps(read_json(self.current() / "manifest.json")))


class TestedClassifierDataset(ClassifierDataset):
    def write(self, data: Classifier) -> Callable[[Path], None]:
        return data.write


class PredictionsDataset(FolderDataset):
    def read(self, folder: Path) -> pa.Table:
        return pq.ParquetFile(folder / "predictions.parquet").read()

    def write(self, data: pa.Table) -> Callable[[Path], None]:
        return lambda folder: pq.write_table(data, folder / "predictions.parquet")

    def preview(self) -> TablePreview:
        return table_preview(self.load()[:20].to_pandas().round(3))


class CellsDataset(FolderDataset):
    resumes = True

    def read(self, folder: Path) -> pd.DataFrame:
        return pd.read_parquet(folder / "cells.parquet")

    def preview(self) -> TablePreview:
        return table_preview(self.load().round(3))


class ReportDataset(FolderDataset):
    read = staticmethod(Report.load)

    def preview(self) -> TablePreview:
        figures = pd.DataFrame(self.load().rows, dtype=object).map(lambda value: round(value, 3))
        return table_preview(figures.reset_index(names="metric"))
