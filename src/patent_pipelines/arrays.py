"""Arrays and sparse matrices as `.npy` files, which load memory-mapped and hold no code."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from scipy.sparse import csr_array

from patent_pipelines.errors import StorageError
from patent_pipelines.storage import replacing

MOST_NARROW = 2**31
"""The entries that 32-bit indices can count."""


def save_arrays(folder: Path, **arrays: np.ndarray) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)


def load_array(folder: Path, name: str) -> np.ndarray:
    """Memory-mapped, copy-on-write: numba would compile every kernel again for read-only input."""
    mapped = np.load(path := folder / f"{name}.npy", mmap_mode="c", allow_pickle=False)
    mapped.written = path.stat().st_mtime_ns
    return np.asarray(mapped)


def reference_to(array: np.ndarray) -> tuple | None:
    """How another process maps `array`, if it is a run of what `load_array` gave."""
    mapped: Any = array
    while isinstance(mapped, np.ndarray) and not hasattr(mapped, "written"):
        mapped = mapped.base
    if not (isinstance(mapped, np.memmap) and array.flags.c_contiguous and array.size):
        return None
    offset = mapped.offset + array.ctypes.data - mapped.ctypes.data
    return _mapped, (mapped.filename, vars(mapped)["written"], offset, array.dtype, array.shape)


def _mapped(path: Path, written: int, offset: int, dtype: np.dtype, shape: tuple) -> np.ndarray:
    if not path.exists() or path.stat().st_mtime_ns != written:
        raise StorageError(f"{path} is not on a worker as it is here, or has just been replaced.")
    return np.asarray(np.memmap(path, dtype, "c", offset, shape))


def buffers(matrix: csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What a kernel takes."""
    return matrix.indptr, matrix.indices, matrix.data


def save_matrix(folder: Path, blocks: Iterable[csr_array]) -> None:
    """Store one or more blocks of rows as one float32 matrix, holding one block at a time."""
    folder.mkdir(parents=True, exist_ok=True)
    lengths = [np.zeros(1, np.int64)]
    with ExitStack() as stack:
        types = {"indices": np.dtype(np.int32), "data": np.dtype(np.float32)}
        files = {name: stack.enter_context((folder / f"{name}.npy").open("wb")) for name in types}
        for name, dtype in types.items():
            _write_header(files[name], dtype, 0)
        for block in blocks:
            lengths.append(np.diff(block.indptr))
            for name, dtype in types.items():
                files[name].write(np.ascontiguousarray(getattr(block, name), dtype).data)
        indptr = np.cumsum(np.concatenate(lengths))
        for name, dtype in types.items():
            _write_header(files[name], dtype, int(indptr[-1]))
    if indptr[-1] < MOST_NARROW:
        indptr = indptr.astype(np.int32)
    else:  # SciPy would widen them in memory at every load.
        narrow = load_array(folder, "indices")
        with replacing(folder / "indices.npy") as draft, draft.open("wb") as stream:
            _write_header(stream, np.dtype(np.int64), len(narrow))
            for part in np.array_split(narrow, 256):
                stream.write(part.astype(np.int64).data)
    save_arrays(folder, indptr=indptr, shape=np.array([len(indptr) - 1, block.shape[1]]))


def load_matrix(folder: Path) -> csr_array:
    arrays = tuple(load_array(folder, name) for name in ("data", "indices", "indptr"))
    return csr_array(arrays, shape=tuple(load_array(folder, "shape").tolist()))


def _write_header(stream: BinaryIO, dtype: np.dtype, length: int) -> None:
    """NumPy pads the header so that it can be written again in place with another length."""
    stream.seek(0)
    header = {"descr": dtype.str, "fortran_order": False, "shape": (length,)}
    np.lib.format.write_array_header_1_0(stream, header)
