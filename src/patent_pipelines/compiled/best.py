"""Find the largest few of many values."""

import numpy as np

from patent_pipelines.compiled.kernel import inlined, kernel


@inlined
def admit(values: np.ndarray, items: np.ndarray, value: float, item: int) -> None:
    """Insert into the falling `values`, in place of the last, which `value` must exceed."""
    place = len(values) - 1
    while place and values[place - 1] < value:
        values[place], items[place] = values[place - 1], items[place - 1]
        place -= 1
    values[place], items[place] = value, item


@kernel
def largest_few(values: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` largest positive float32 `values`, and of a few almost as large.

    It looks at their leading bits alone, and so takes two passes where a selection takes many.
    """
    if len(values) <= count:
        return np.arange(len(values))
    bits, sizes, least, size = values.view(np.uint32), np.zeros(1 << 12, np.int32), 1 << 12, 0
    for each in bits:
        sizes[each >> 19 & 4095] += 1
    while size < count:
        least -= 1
        size += sizes[least]
    places, size = np.empty(size + 1, np.int64), 0
    for place, each in enumerate(bits):
        places[size] = place
        size += each >> 19 & 4095 >= least
    return places[:size]


@kernel
def largest_of_rows(values: np.ndarray, k: int) -> tuple:
    """The columns of each row's `k` largest finite values, or -1, and those values."""
    columns = np.full((len(values), k), -1, np.int32)
    best = np.full((len(values), k), -np.inf, np.float32)
    for row in range(len(values)):
        least = best[row, -1]
        for column, value in enumerate(values[row]):
            if value > least:
                admit(best[row], columns[row], value, column)
                least = best[row, -1]
    return columns, best
