"""The excerpts of a corpus, made once and stored beside it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from patent_pipelines.corpus.corpus import Corpus
from patent_pipelines.corpus.split import Split
from patent_pipelines.features.excerpts import Excerpter


@dataclass(frozen=True)
class Extracts:
    """A table of `id`, `lang`, the views, the corpus's `row` and the split's `kin` and `extra`."""

    folder: Path
    excerpter: Excerpter

    @classmethod
    def write(
        cls, excerpter: Excerpter, corpus: Corpus, split: Split, rows: np.ndarray, folder: Path
    ) -> Self:
        """`rows` ascend."""

        def job(documents: pa.Table) -> pa.Table:
            return excerpter.excerpts(documents).add_column(0, "id", documents["id"])

        excerpter.save(folder)
        kin, extra = split.documents.kin.to_numpy(), split.documents.extra.to_numpy()
        text = pa.large_string()
        names = dict.fromkeys(["id", "lang", *excerpter.views], text)
        schema = pa.schema(names | {"row": pa.int64(), "kin": pa.int32(), "extra": pa.bool_()})
        done = 0
        with pq.ParquetWriter(folder / "excerpts.parquet", schema, compression="zstd") as writer:
            for table in corpus.map(job, ["id", "lang", *excerpter.fields], rows, "Extracting"):
                own, done = rows[done : done + len(table)], done + len(table)
                writer.write(pa.table([*table.columns, own, kin[own], extra[own]], schema=schema))
        return cls(folder, excerpter)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(folder, Excerpter.load(folder))

    @property
    def file(self) -> pq.ParquetFile:
        return pq.ParquetFile(self.folder / "excerpts.parquet")

    def select(self, parts: Mapping[Path, np.ndarray]) -> None:
        """Write the `Texts` of each set of ascending rows into its folder."""
        for folder, rows in parts.items():
            folder.mkdir(parents=True, exist_ok=True)
            with pa.ipc.new_file(str(folder / "texts.arrow"), self.file.schema_arrow) as writer:
                for batch in self.file.iter_batches(8192):
                    writer.write(batch.filter(np.isin(batch["row"].to_numpy(), rows)))
