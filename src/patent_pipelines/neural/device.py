"""Where networks run, and in what precision."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from threading import RLock

import torch

from patent_pipelines.parallel import workers

_GPU = RLock()


@cache
def device() -> torch.device:
    """The first CUDA GPU, if there is one."""
    torch.set_num_threads(min(workers(), torch.get_num_threads()))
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
def inferring() -> Iterator[None]:
    """Within a job, which has one core or its turn at the GPU."""
    threads = 1 if on_gpu() else torch.get_num_threads()
    with torch.no_grad(), _GPU if on_gpu() else nullcontext():
        if threads > 1:
            torch.set_num_threads(1)
        try:
            yield
        finally:
            if threads > 1:
                torch.set_num_threads(threads)


@contextmanager
def reusing_memory() -> Iterator[None]:
    """Have glibc keep freed blocks. Faulting them in anew takes a third of each CPU step."""
    if on_gpu() or platform.libc_ver()[0] != "glibc":
        yield
        return
    libc, trim_threshold, most_mappings = ctypes.CDLL(None), -1, -4
    libc.mallopt(most_mappings, 0)
    libc.mallopt(trim_threshold, 2**31 - 1)
    try:
        yield
    finally:
        libc.mallopt(most_mappings, 65536)
        libc.mallopt(trim_threshold, 64 << 20)
        libc.malloc_trim(0)
