"""Where networks run, and in what precision."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from threading import RLock
from typing import Any

import torch

_GPU = RLock()
_LIBC: Any = platform.libc_ver()[0] == "glibc" and ctypes.CDLL(None)
_TRIM_THRESHOLD, _MAPPING_THRESHOLD, _MOST_MAPPINGS = -1, -3, -4


@cache
def device() -> torch.device:
    """The first CUDA GPU, if there is one."""
    _reuse_blocks()
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def on_gpu() -> bool:
    return device().type == "cuda"


@cache
def precision() -> torch.dtype:
    """bfloat16 where the hardware computes in it. Emulated, it is slower than float32."""
    if on_gpu():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.bfloat16 if native else torch.float32


def mixed_precision() -> torch.autocast:
    # A CUDA graph cannot hold autocast's cache of converted weights.
    enabled = precision() == torch.bfloat16
    return torch.autocast(device().type, torch.bfloat16, enabled, cache_enabled=False)


@contextmanager
def on_threads(count: int) -> Iterator[None]:
    """torch splits sums among its threads, so their number must not follow the machine's cores."""
    if on_gpu():
        yield
        return
    before = torch.get_num_threads()
    # Even if it is `before`: another library may have changed OpenMP's number, but not MKL's.
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def inferring() -> Iterator[None]:
    """Within a job, which has one core or its turn at the GPU."""
    with torch.no_grad(), on_threads(1), _GPU if on_gpu() else nullcontext():
        yield


@contextmanager
def reusing_memory() -> Iterator[None]:
    """Have glibc keep even the largest freed blocks, for a third off each step on a CPU."""
    if on_gpu() or not _LIBC:
        yield
        return
    _LIBC.mallopt(_MOST_MAPPINGS, 0)
    _LIBC.mallopt(_TRIM_THRESHOLD, 2**31 - 1)
    try:
        yield
    finally:
        _reuse_blocks()
        _LIBC.malloc_trim(0)


def _reuse_blocks() -> None:
    """By default, glibc gives each layer's activations back, and faults them in again."""
    settings = {_MOST_MAPPINGS: 65536, _MAPPING_THRESHOLD: 32 << 20, _TRIM_THRESHOLD: 128 << 20}
    for setting in settings.items() if _LIBC else ():
        _LIBC.mallopt(*setting)
