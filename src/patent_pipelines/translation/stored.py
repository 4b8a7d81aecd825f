"""The translator as a stored result, which loads without torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from patent_pipelines.cache import Cache
from patent_pipelines.storage import SUMMARY, read_json, write_json
from patent_pipelines.translation.options import TranslationOptions
from patent_pipelines.translation.pairs import Pairs


@dataclass(frozen=True)
class StoredTranslator:
    """`folder` is a Hugging Face model's, unless `summary` is empty."""

    folder: Path
    summary: dict[str, Any]

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(folder, read_json(folder / SUMMARY))

    @staticmethod
    def write(
        pairs: Pairs | None, options: TranslationOptions, seed: int, cache: Cache, folder: Path
    ) -> None:
        summary: dict[str, Any] = {}
        if options.enabled:
            from patent_pipelines.translation.tuning import write_translator

            bleu = write_translator(pairs, options, seed, cache, folder)
            summary = options.model_dump(include={"model", "fields", "beam"}) | {"bleu": bleu}
            if pairs:
                sizes = {"train": len(pairs.train), "test": len(pairs.test)}
                summary["pairs"] = sizes | {"left_out": pairs.left_out}
        write_json(folder / SUMMARY, summary)
