"""What T5 learns from: aligned sentences, with placeholders on both sides."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from torch import Tensor
from xxhash import xxh3_128

from patent_pipelines.errors import InputError
from patent_pipelines.memory import check_memory
from patent_pipelines.neural.batches import padded, training_batches
from patent_pipelines.neural.footprint import training_bytes
from patent_pipelines.neural.training import Lesson
from patent_pipelines.parallel import batched
from patent_pipelines.text.sentences import items, sentences
from patent_pipelines.translation.options import TranslationOptions
from patent_pipelines.translation.prompts import LONGEST_PIECE, MOST_TOKENS, Passage, Prompter

IGNORED = -100
"""The label that transformers leaves out of the loss."""


def passages_of(pairs: pd.DataFrame) -> list[Passage]:
    return list(map(Passage, pairs.en, pairs.text_type, pairs.ipc_section))


class TranslationLesson(Lesson):
    def __init__(
        self, model: Any, prompter: Prompter, pairs: pd.DataFrame, options: TranslationOptions
    ) -> None:
        self.model, self.rates = model, [(model, options.learning_rate)]
        self.threads = options.threads
        self._size, self._pad = options.batch_size, model.config.pad_token_id
        self._examples: list[tuple[Any, Any]] = []
        for texts in batched(_examples(prompter, pairs), lambda _: 1, 4096):
            sides = (prompter.tokenizer(list(side)).input_ids for side in zip(*texts, strict=True))
            self._examples += [
                (np.array(prompt, np.int32), np.array(answer, np.int32))
                for prompt, answer in zip(*sides, strict=True)
                if max(len(prompt), len(answer)) <= MOST_TOKENS
            ]
        if not self._examples:
            raise InputError(f"None of the {len(pairs):,} pairs has aligned sentences to learn.")
        self._lengths = np.array([len(answer) for _, answer in self._examples])

    @property
    def fingerprint(self) -> str:
        digest = xxh3_128()
        for prompt, answer in self._examples:
            digest.update(prompt.tobytes() + answer.tobytes())
        return digest.hexdigest()

    def check_fit(self, name: str) -> None:
        """Into a CPU's memory. The longest examples come to share a batch."""
        longest = np.argsort(self._lengths)[-self._size :]
        needed = training_bytes(
            self.model.train(), lambda n: self.loss(*self.inputs(longest[[-1] * n])), len(longest)
        )
        remedy = "a lower translation.batch_size, or a smaller translation.model"
        check_memory(f"Fine-tuning {name}", needed, remedy)

    def batches(self, random: np.random.Generator) -> np.ndarray:
        return training_batches(np.arange(len(self._lengths)), self._lengths, self._size, random)

    def inputs(self, rows: np.ndarray) -> tuple[Tensor, ...]:
        prompts, answers = zip(*(self._examples[row] for row in rows), strict=True)
        # Few distinct shapes, since the CPU's matrix kernels are built and kept for each.
        return tuple(
            padded(side, filler, -(-max(map(len, side)) // 8) * 8)
            for side, filler in ((prompts, self._pad), (answers, IGNORED))
        )

    def loss(self, *inputs: Tensor) -> Tensor:
        prompts, answers = inputs
        mask = prompts != self._pad
        return self.model(prompts, attention_mask=mask, labels=answers, use_cache=False).loss


def _examples(prompter: Prompter, pairs: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Prompts and answers. Cutting a long pair short would teach the model to stop early."""
    for passage, french in zip(passages_of(pairs), pairs.fr, strict=True):
        for english, answer in _aligned(passage.text, french):
            piece, reply = (prompter.piece(text, passage) for text in (english, answer))
            words = " ".join(answer[len(reply.before) :].split())
            if piece.prompt and (target := piece.protected.target(words)):
                yield piece.prompt, target


def _aligned(english: str, french: str) -> list[tuple[str, str]]:
    """Sentences, then the clauses of long ones, wherever both languages have as many."""
    parts = [(english, french)]
    for cut, longer_than in ((sentences, 0), (items, LONGEST_PIECE)):
        finer: list[tuple[str, str]] = []
        for part in parts:
            sides = list(map(cut, part))
            matches = len(part[0]) > longer_than and len(sides[0]) == len(sides[1])
            finer += zip(*sides, strict=True) if matches else [part]
        parts = finer
    return parts
