"""The translation parameters, which can be read without importing torch."""

from typing import Literal, get_args

from pydantic import Field

from patent_pipelines.corpus.schema import TEXT_FIELDS, TextField
from patent_pipelines.options import Joined, Options

Tags = Literal["none", "section", "type", "both"]
VARIANTS: tuple[Tags, ...] = get_args(Tags)
"""What the translator is told of a text."""
ROWS: dict[str, tuple[str, float | None]] = {
    "untuned": ("before fine-tuning", None),
    "none": ("text alone", 79.15),
    "section": ("with the IPC section", 79.10),
    "type": ("with the text type", 78.85),
    "both": ("with both section and text type", 79.19),
}
"""Each variant's description, and its BLEU in the paper's table 10."""
SECTIONS = tuple("ABCDEFGH")
TAGS = (*SECTIONS, *TEXT_FIELDS)


class TranslationOptions(Options):
    enabled: bool = False
    model: str = "google-t5/t5-base"
    fields: Joined[TextField] | None = Field(default=None, min_length=1)
    tags: Tags = "both"
    beam: int = Field(default=2, ge=1, le=16)
    compare: bool = False
    epochs: int = Field(default=1, ge=1)
    batch_size: int = Field(default=16, ge=1)
    threads: int = Field(default=4, ge=1, le=256)
    learning_rate: float = Field(default=5e-4, gt=0)
    dropout: float = Field(default=0.0, ge=0, lt=1)
