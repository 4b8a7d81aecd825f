"""Compile a function once for each installation and machine."""

import inspect
import logging
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from numba import njit

from patent_pipelines.storage import code_fingerprint, file_digest, fingerprint

logger = logging.getLogger(__name__)


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """Numba keeps it beside its source or, if that is read-only, in the user's cache folder."""
    # Under an unchanged name, numba would miss a change to the shared pieces. After a change to
    # the kernel's own file, a kill could leave its new index pointing at the old code.
    sources = file_digest(Path(inspect.getfile(function))), code_fingerprint("compiled")
    function.__qualname__ += "_" + fingerprint(sources)[:8]
    try:
        return njit(function, cache=True, nogil=True, **options)
    except RuntimeError:
        _warn_once()
        return njit(function, nogil=True, **options)


fast_kernel = partial(kernel, fastmath=True, error_model="numpy")
"""It may reorder sums, and so must not meet NaN or infinity."""
inlined = partial(kernel, forceinline=True, _nrt=False)
"""A part of other kernels that makes no array, and so counts no references."""


@cache
def _warn_once() -> None:
    logger.warning(
        "No folder can keep compiled code, so every start compiles it again. "
        "Set NUMBA_CACHE_DIR to a folder that you can write to."
    )
