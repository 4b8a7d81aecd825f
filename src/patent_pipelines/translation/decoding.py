"""Decoding: CTranslate2 in int8 on a CPU, transformers in large batches on a GPU."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any
from uuid import UUID, uuid4

import torch
from transformers import AutoModelForSeq2SeqLM

from patent_pipelines.neural.batches import padded, sorted_batches
from patent_pipelines.neural.device import device, on_gpu, precision
from patent_pipelines.neural.pretrained import load_pretrained
from patent_pipelines.parallel import run_jobs, workers

Decoder = Callable[[list[list[int]]], list[list[int]]]
"""From the token ids of prompts to those of their translations."""
_LOADING = Lock()
_engines: dict[UUID, Any] = {}


def fastest_decoder(folder: Path, tokenizer: Any, scratch: Path, beam: int) -> Decoder:
    # CTranslate2's wheels need another CUDA release than torch's.
    if on_gpu():
        model, _ = load_pretrained(AutoModelForSeq2SeqLM, folder)
        return generate_decoder(
            model.to(device(), precision()), -(-_gpu_batch_size() // beam), beam
        )
    return ctranslate_decoder(folder, tokenizer, scratch, beam)


def ctranslate_decoder(folder: Path, tokenizer: Any, scratch: Path, beam: int) -> Decoder:
    from ctranslate2.converters import TransformersConverter

    converted = TransformersConverter(str(folder)).convert(
        str(scratch / "ctranslate"), quantization="int8", force=True
    )
    attempt = uuid4()

    def decode_batch(prompts: list[list[int]]) -> list[list[int]]:
        tokens = list(map(tokenizer.convert_ids_to_tokens, prompts))
        results = _engine(converted, attempt).translate_batch(
            tokens, beam_size=beam, max_input_length=0, max_decoding_length=_longest_answer(prompts)
        )
        return [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]

    return _in_batches(decode_batch, 32, partial(run_jobs, portable=True))


def _engine(converted: str, attempt: UUID) -> Any:
    """Each process that decodes loads it once. A later `attempt` may have another model there."""
    from ctranslate2 import Translator

    with _LOADING:
        if attempt not in _engines:
            _engines.clear()
            _engines[attempt] = Translator(converted, inter_threads=workers(), intra_threads=1)
        return _engines[attempt]


def generate_decoder(model: Any, batch_size: int, beam: int) -> Decoder:
    @torch.inference_mode()
    def decode_batch(prompts: list[list[int]]) -> list[list[int]]:
        pad, end = model.config.pad_token_id, model.config.eos_token_id
        ids = padded(prompts, pad).to(model.device)
        answers = model.generate(
            ids,
            attention_mask=ids != pad,
            num_beams=beam,
            do_sample=False,
            max_new_tokens=_longest_answer(prompts),
        )
        return [[token for token in row if token not in (pad, end)] for row in answers.tolist()]

    return _in_batches(decode_batch, batch_size, map)


def _in_batches(decode_batch: Decoder, size: int, run: Callable) -> Decoder:
    def decode(prompts: list[list[int]]) -> list[list[int]]:
        batches = sorted_batches(list(map(len, prompts)), size)
        answers: dict[int, list[int]] = {}
        decoded = run(decode_batch, ([prompts[row] for row in rows] for rows in batches))
        for rows, found in zip(batches, decoded, strict=True):
            answers.update(zip(rows.tolist(), found, strict=True))
        return [answers[row] for row in range(len(prompts))]

    return decode


def _gpu_batch_size() -> int:
    """t5-base keeps about 40 MB of keys and values for a long piece."""
    return int(min(max(torch.cuda.mem_get_info()[0] // (80 << 20), 8), 1024))


def _longest_answer(prompts: list[list[int]]) -> int:
    """French takes about 1.5 of T5's tokens for each English one. Far more is a loop."""
    return 3 * max(map(len, prompts)) + 10
