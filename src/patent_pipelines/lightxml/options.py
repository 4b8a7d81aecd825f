"""The LightXML parameters, which can be read without importing torch."""

from typing import Literal

from pydantic import Field

from patent_pipelines.features.excerpts import Texts
from patent_pipelines.options import Joined, Options

ENGLISH_ENCODER = "ibm-granite/granite-embedding-30m-english"
MULTILINGUAL_ENCODER = "ibm-granite/granite-embedding-107m-multilingual"
DEFAULT_ENCODERS = (ENGLISH_ENCODER, MULTILINGUAL_ENCODER)
"""Both are read by their first token."""


class LightXMLOptions(Options):
    """None leaves a choice to the corpus, the device or `fine_tune`."""

    enabled: bool = True
    encoders: Joined[str] | None = Field(default=None, min_length=1)
    fine_tune: bool | None = None
    mode: Literal["flat", "rank"] | None = None
    max_length: int = Field(default=128, ge=8, le=512)
    epochs: int | None = Field(default=None, ge=1)
    batch_size: int | None = Field(default=None, ge=1)
    threads: int | None = Field(default=None, ge=1, le=256)
    learning_rate: float = Field(default=3e-5, gt=0)
    head_learning_rate: float | None = Field(default=None, gt=0)
    dropout: float = Field(default=0.5, ge=0, lt=1)
    average_from: int | None = Field(default=3, ge=1)
    plain: bool = False
    cuda_graphs: bool = True
    cluster_size: int = Field(default=100, ge=10)
    clusters_recalled: int = Field(default=10, ge=1)
    hidden: int = Field(default=300, ge=1)
    oversample: bool = False
    new_words: int = Field(default=0, ge=0)


def default_encoder(texts: Texts) -> str:
    """The English model is the better one for English, and knows nothing else."""
    own = texts.table.filter(~texts.table["extra"].to_numpy())["lang"].to_pylist()
    return ENGLISH_ENCODER if own.count("en") >= 0.9 * len(own) else MULTILINGUAL_ENCODER
