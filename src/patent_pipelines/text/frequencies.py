"""In how many documents each n-gram occurs, in bounded memory however many are distinct.

Runs of shards are sorted one by one, and then merged a range of hashes at a time.
"""

from functools import partial
from pathlib import Path

import numpy as np

from patent_pipelines.arrays import load_array, save_arrays
from patent_pipelines.compiled.kernel import kernel
from patent_pipelines.parallel import run_jobs, spans
from patent_pipelines.progress import tracked
from patent_pipelines.text.ngrams import Selection, opened

SHARDS_PER_RUN = 32

Tally = tuple[np.ndarray, np.ndarray]
"""Ascending keys and their numbers of documents."""


def frequent(selection: Selection, least: int, scratch: Path | None) -> Tally:
    """The n-grams of at least `least` documents. Several runs wait in `scratch`, if it is given."""
    runs = [selection[span] for span in spans(len(selection), SHARDS_PER_RUN)]
    if len(runs) == 1:
        return _joined(list(run_jobs(partial(_tally, runs[0], least, 1), (0, 1))))
    tallies: list[Tally] = []
    sorted_runs = run_jobs(partial(_tally, least=1, bits=0, prefix=0), runs, 1, portable=True)
    for keys, counts in tracked(sorted_runs, "Sorting n-grams", "runs", [1] * len(runs)):
        if scratch:
            save_arrays(folder := scratch / f"run-{len(tallies)}", keys=keys, counts=counts)
            keys, counts = load_array(folder, "keys"), load_array(folder, "counts")
        tallies.append((keys, counts))
    bits = len(runs).bit_length() + 3
    return _joined(list(run_jobs(partial(_merged, tallies, least, bits), range(1 << bits))))


def _joined(parts: list[Tally]) -> Tally:
    keys, counts = map(np.concatenate, zip(*parts, strict=True))
    return keys, counts


def _tally(selection: Selection, least: int, bits: int, prefix: int) -> Tally:
    """Of the keys whose leading `bits` are `prefix`."""
    shards = [(opened(shard), rows) for shard, rows in selection]
    keys, used = np.empty(sum(len(shard.keys) for shard, _ in shards) + 1, np.uint64), 0
    for shard, rows in shards:
        used += _pick(shard.bounds, shard.keys, rows, bits, prefix, keys[used:])
    keys[:used].sort()
    counts = np.empty(used, np.int32)
    used = _collapse(keys, counts, least)
    return keys[:used].copy(), counts[:used].copy()


def _merged(tallies: list[Tally], least: int, bits: int, prefix: int) -> Tally:
    low, high = np.array([prefix << 64 - bits, (prefix + 1 << 64 - bits) - 1], np.uint64)
    parts = [slice(keys.searchsorted(low), keys.searchsorted(high, "right")) for keys, _ in tallies]
    size = 2 << int(sum(part.stop - part.start for part in parts)).bit_length()
    keys, counts = np.empty(size, np.uint64), np.zeros(size, np.int32)
    for (own_keys, own_counts), part in zip(tallies, parts, strict=True):
        _add(own_keys[part], own_counts[part], bits, 65 - size.bit_length(), keys, counts)
    kept = np.flatnonzero(counts >= least)
    kept = kept[np.argsort(keys[kept], kind="stable")]
    return keys[kept], counts[kept]


@kernel
def _pick(
    bounds: np.ndarray, keys: np.ndarray, rows: np.ndarray, bits: int, prefix: int, into: np.ndarray
) -> int:
    count, shift = np.uint64(0), np.uint64(63 - bits)
    for row in rows:
        for key in keys[bounds[row] : bounds[row + 1]]:
            into[count] = key
            count += np.uint64(key >> shift >> np.uint64(1) == np.uint64(prefix))
    return int(count)


@kernel
def _collapse(keys: np.ndarray, counts: np.ndarray, least: int) -> int:
    """Move those of the sorted `keys` that occur `least` times to the start. The last is spare."""
    used, run = np.uint64(0), 0
    for place in range(len(counts)):
        ends, run = (keys[place] != keys[place + 1]) | (place + 1 == len(counts)), run + 1
        keys[used], counts[used] = keys[place], run
        used += np.uint64(ends & (run >= least))
        run *= not ends
    return int(used)


@kernel
def _add(
    keys: np.ndarray, counts: np.ndarray, bits: int, shift: int, table: np.ndarray, sums: np.ndarray
) -> None:
    """Into a hash table whose slots ascend with the keys, so that a run is one sweep through it."""
    for place, key in enumerate(keys):
        slot = key << np.uint64(bits) >> np.uint64(shift)
        while sums[slot] and table[slot] != key:
            slot = (slot + np.uint64(1)) & np.uint64(len(table) - 1)
        table[slot] = key
        sums[slot] += counts[place]
