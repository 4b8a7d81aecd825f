"""Hugging Face models, by name or folder."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.errors import EntryNotFoundError
from transformers import AddedToken, AutoTokenizer
from transformers.utils import logging as transformers_logging
from xxhash import xxh3_128

from patent_pipelines.errors import InputError
from patent_pipelines.storage import fingerprint, read_json

transformers_logging.set_verbosity_error()
transformers_logging.disable_progress_bar()

_POOLING = "1_Pooling/config.json"
_BOOKKEEPING = {"_name_or_path", "transformers_version", "dtype", "architectures"}


def load_pretrained(
    kind: Any, name: str | Path, dtype: torch.dtype = torch.float32, **settings: Any
) -> tuple[Any, Any]:
    """A model of the auto class `kind`, and its tokenizer. No code of theirs is run."""

    def load(offline: bool) -> tuple[Any, Any]:
        if not (offline or Path(name).is_dir()):
            with suppress(EntryNotFoundError):  # First, so that no model is at hand without it.
                hf_hub_download(str(name), _POOLING)
        safely = {"local_files_only": offline, "trust_remote_code": False}
        model = kind.from_pretrained(name, dtype=dtype, **safely, **settings)
        tokenizer = AutoTokenizer.from_pretrained(name, **safely)
        # Without its files, a tokenizer loads all the same, and knows no word.
        if tokenizer.unk_token_id in tokenizer.encode("a"):
            raise ValueError("Its tokenizer is missing.")
        return model, tokenizer

    try:
        try:
            return load(offline=True)  # A model that is at hand costs no request.
        except (OSError, ValueError):
            return load(offline=False)
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise InputError(
            f"Cannot load the model {name}: give a Hugging Face name or a model's folder. {reason}"
        ) from error


def pools_first_token(name: str) -> bool:
    """Whether a Sentence Transformers model that is at hand says so. Others give their mean."""
    path = Path(name) / _POOLING
    if not Path(name).is_dir() and isinstance(known := try_to_load_from_cache(name, _POOLING), str):
        path = Path(known)
    return path.exists() and bool(read_json(path).get("pooling_mode_cls_token"))


def add_tokens(model: Any, tokenizer: Any, tokens: Mapping[str, AddedToken]) -> None:
    """Each of `tokens` starts as the mean embedding of the text that it is listed under."""
    known = tokenizer.get_vocab()  # A word may be there as a piece of other words.
    new = {text: token for text, token in tokens.items() if token.content not in known}
    pieces = [tokenizer.encode(text, add_special_tokens=False) for text in new]
    tokenizer.add_tokens(list(new.values()))
    if len(tokenizer) > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    table = model.get_input_embeddings().weight.data
    for token, ids in zip(new.values(), pieces, strict=True):
        table[tokenizer.convert_tokens_to_ids(token.content)] = table[ids].mean(dim=0)


def save_pretrained(model: Any, tokenizer: Any, folder: Path, weights: Any = None) -> None:
    model.save_pretrained(folder, state_dict=weights)
    tokenizer.save_pretrained(folder)


def model_fingerprint(model: Any, tokenizer: Any) -> str:
    """Of the weights, the configuration and the tokenizer, wherever they lie."""
    digest = xxh3_128()
    for name, weight in model.named_parameters():
        if "pooler" not in name:  # It is unused.
            digest.update(weight.detach().cpu().contiguous().view(torch.uint8).numpy())
    settings = {k: v for k, v in model.config.to_diff_dict().items() if k not in _BOOKKEEPING}
    cutter = getattr(tokenizer, "backend_tokenizer", None)
    return fingerprint(
        digest.hexdigest(), settings, cutter.to_str() if cutter else tokenizer.get_vocab()
    )
