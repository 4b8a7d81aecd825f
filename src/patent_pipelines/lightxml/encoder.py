"""A pretrained encoder, and the vector that it gives a text."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np
import torch
from torch import Tensor
from transformers import AddedToken, AutoModel

from patent_pipelines.cache import Cache
from patent_pipelines.errors import InputError
from patent_pipelines.linear.vectors import unit
from patent_pipelines.neural.batches import even_batches, padded
from patent_pipelines.neural.device import device, inferring, mixed_precision, on_gpu, precision
from patent_pipelines.neural.pretrained import (
    add_tokens,
    load_pretrained,
    model_fingerprint,
    save_pretrained,
)
from patent_pipelines.neural.quick import can_quicken, largest_weight, quickened
from patent_pipelines.parallel import run_jobs, spans
from patent_pipelines.storage import duplicate

LAYERS = 5
POOLING_VERSION = 2
"""A change to `pool` or `tokens` raises it, so that cached vectors are not used."""
REPLAYABLE_MODELS = {"bert", "camembert", "roberta", "xlm-roberta"}
"""Those whose forward pass is known to record as a CUDA graph."""
LENGTH_STEP = 16
"""Batches are padded to a multiple of this: kernels and CUDA graphs are made for each shape."""
_CHARACTERS_PER_TOKEN = 12
LARGEST_ERROR = 0.015
"""Of vectors computed in integers, as a share of the variance between the `_PROBES`."""
_PROBES = [
    "A pump whose valve closes when the pressure in the outlet pipe falls.",
    "Method of training a network to find faces in compressed video frames",
    "The tablet contains 5 to 20 mg of an antibody that binds the receptor.",
    "Pale de rotor pour une éolienne, en fibres de verre et de carbone.",
    "An electrode for a lithium battery, coated with a porous polymer.",
    "Plough with a frame that folds for transport on roads",
]
_TOKENISING = Lock()
"""A tokenizer has state."""
_LOADED: WeakValueDictionary[tuple, Any] = WeakValueDictionary()
"""Scorers that stored the same encoder share one in memory."""


class Encoder:
    """It trains in float32 until `freeze`, after which it has a `fingerprint` and can be saved."""

    def __init__(self, model: Any, tokenizer: Any, max_length: int) -> None:
        self.model, self.tokenizer = model, tokenizer
        positions = getattr(model.config, "max_position_embeddings", max_length)
        # RoBERTa's first two positions are reserved.
        self.max_length = min(max_length, positions - 2 * (positions % 8 == 2))
        self.replayable = model.config.model_type in REPLAYABLE_MODELS
        self.fingerprint = ""
        self._stored: Path | None = None
        self._quick: Any = None

    @classmethod
    def fetch(cls, name: str, max_length: int, words: Sequence[str] = ()) -> Self:
        """Each of `words` that the tokenizer would cut up becomes one token."""
        model, tokenizer = load_pretrained(AutoModel, name)
        if model.config.is_encoder_decoder or tokenizer.pad_token_id is None:
            raise InputError(f"{name} is not an encoder of the kind of BERT.")
        for key, weight in model.named_parameters():
            if "pooler" in key:  # It is unused, and random where a checkpoint lacks it.
                weight.data = torch.zeros_like(weight)
        cut_up = [word for word in words if len(tokenizer.tokenize(f" {word}")) > 1]
        tokens = {word: AddedToken(word, single_word=True, lstrip=True) for word in cut_up}
        add_tokens(model, tokenizer, tokens)
        return cls(model, tokenizer, max_length)

    @property
    def width(self) -> int:
        """Of `pool`."""
        config = self.model.config
        return config.hidden_size * (min(LAYERS, config.num_hidden_layers + 1) + 1)

    def tokens(self, texts: Sequence[str]) -> list[np.ndarray]:
        found, longest = [], self.max_length * _CHARACTERS_PER_TOKEN
        for span in spans(len(texts), 4096):
            starts = [text[:longest] for text in texts[span]]
            with _TOKENISING:
                cut = self.tokenizer(starts, truncation=True, max_length=self.max_length).input_ids
            found += [np.array(ids, np.int32) for ids in cut]
        return found

    def padded(self, tokens: Sequence[np.ndarray]) -> Tensor:
        width = -(-max(map(len, tokens)) // LENGTH_STEP) * LENGTH_STEP
        return padded(tokens, self.tokenizer.pad_token_id, min(width, self.max_length))

    def pool(self, ids: Tensor) -> Tensor:
        """(texts, width): the last five layers' first tokens, then the last layer's mean token."""
        mask = ids != self.tokenizer.pad_token_id
        # To build its own mask, transformers would wait for the GPU to say if any text is padded.
        ready = mask[:, None, None] if self.replayable else mask
        model = self._quick or self.model
        layers = model(ids, attention_mask=ready, output_hidden_states=True).hidden_states
        mean = (layers[-1] * mask[..., None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        return torch.cat([*(layer[:, 0] for layer in layers[-LAYERS:]), mean], dim=1)

    def encode(self, tokens: Sequence[np.ndarray]) -> np.ndarray:
        """`pool` of any number of texts, in float16."""
        vectors = np.empty((len(tokens), self.width), np.float16)
        step, budget = (LENGTH_STEP, 32768) if on_gpu() else (4, 1024)

        def job(batch: tuple[np.ndarray, int]) -> None:
            rows, width = batch[0], min(batch[1], self.max_length)
            ids = padded([tokens[row] for row in rows], self.tokenizer.pad_token_id, width)
            with inferring(), nullcontext() if self.fingerprint else mixed_precision():
                vectors[rows] = self.pool(ids.to(device())).clamp(-6e4, 6e4).half().cpu().numpy()

        list(run_jobs(job, even_batches(list(map(len, tokens)), step, budget), wide=on_gpu()))
        return vectors

    def vectors(self, texts: Sequence[str], cache: Cache) -> np.ndarray:
        """`encode` of `texts`, through the `cache`."""
        found = self._cached("vectors", texts, cache, lambda pooled: pooled, 512)
        return found.reshape(len(texts), self.width)

    def sentences(self, pooled: np.ndarray, first_token: bool) -> np.ndarray:
        """Unit vectors from those of `pool`: the last layer's first token, or else its mean."""
        size = self.model.config.hidden_size
        return unit(pooled[:, -2 * size : -size] if first_token else pooled[:, -size:])

    def short_sentences(self, texts: Sequence[str], first_token: bool, cache: Cache) -> np.ndarray:
        """`sentences` of very many `texts`, keeping nothing else. An empty one gives zeros."""
        kind, reduce = (
            "firsts" if first_token else "means",
            partial(self.sentences, first_token=first_token),
        )
        found = self._cached(kind, texts, cache, reduce, 8192).reshape(len(texts), -1)
        return found * np.array(list(map(bool, texts)), np.float32)[:, None]

    def _cached(
        self, kind: str, texts: Sequence[str], cache: Cache, reduce: Callable, shard: int
    ) -> np.ndarray:
        def compute(new: list[str]) -> Iterator[bytes]:
            pooled = self.encode(self.tokens(new))
            return map(np.ndarray.tobytes, reduce(pooled).astype(np.float16))

        arithmetic = (
            f"{device().type}{precision().itemsize}-{largest_weight() if self._quick else 0}"
        )
        name = f"{kind}-{POOLING_VERSION}-{self.fingerprint}-{self.max_length}-{arithmetic}"
        stored = cache.through(name, texts, compute, "Encoding", shard * (16 if on_gpu() else 1))
        return np.frombuffer(bytearray().join(stored), np.float16)

    def freeze(self, exact: bool = False) -> Self:
        """Round the weights to bfloat16, as they are stored, so that a reload changes nothing.

        Unless `exact`, it computes in integers from now on, if that hardly moves its vectors.
        """
        for weight in self.model.parameters():
            weight.data = weight.data.bfloat16().to(precision())
        self.model.eval().requires_grad_(False)
        if self.replayable and not exact:
            self.model.config.patent_integers = can_quicken() and self._bears_integers()
        self.fingerprint = model_fingerprint(self.model, self.tokenizer)
        self.model.to(device())
        return self

    def _bears_integers(self) -> bool:
        """Some encoders have a few huge activations, beside which the rest round to nothing."""
        ids = self.padded(self.tokens([*_PROBES, " ".join(_PROBES * 2), " ".join(_PROBES[::-1])]))
        with inferring():
            exact = self.pool(ids).float()
            self._quick = quickened(self.model)
            error = (self.pool(ids) - exact).square().mean() / exact.var(dim=0).mean()
        if not error <= LARGEST_ERROR:
            self._quick = None
        return self._quick is not None

    def save(self, parent: Path) -> None:
        """Into a folder named by the fingerprint: as links to an earlier copy, if possible."""
        folder = parent / self.fingerprint
        if folder.exists():
            return
        if self._stored and self._stored.exists():
            duplicate(self._stored, folder)
        else:
            rounded = {name: weight.bfloat16() for name, weight in self.model.named_parameters()}
            weights = self.model.state_dict() | rounded
            save_pretrained(self.model, self.tokenizer, folder, weights)
        self._stored = folder

    def __reduce__(self) -> tuple:
        """Another machine loads it for its own device."""
        return _loaded, (self._stored, self.max_length)

    @classmethod
    def load(cls, folder: Path, max_length: int) -> Self:
        if (encoder := _LOADED.get(key := (folder.name, max_length, precision()))) is None:
            encoder = cls(*load_pretrained(AutoModel, folder, precision()), max_length)
            encoder.model.to(device()).eval().requires_grad_(False)
            if getattr(encoder.model.config, "patent_integers", False) and can_quicken():
                encoder._quick = quickened(encoder.model)
            _LOADED[key] = encoder
        encoder.fingerprint, encoder._stored = folder.name, folder
        return encoder


def _loaded(folder: Path, max_length: int) -> Encoder:
    return Encoder.load(folder, max_length)
