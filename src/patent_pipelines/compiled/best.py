"""Keep the largest values of a stream, inside other kernels."""

import numpy as np

from patent_pipelines.compiled.kernel import kernel


@kernel
def admit(values: np.ndarray, items: np.ndarray, value: float, item: int) -> None:
    """Insert into the falling `values`, in place of the last, which `value` must exceed."""
    place = len(values) - 1
    while place and values[place - 1] < value:
        values[place], items[place] = values[place - 1], items[place - 1]
        place -= 1
    values[place], items[place] = value, item
