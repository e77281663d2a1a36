"""Compilation with numba, and the tools that all compiled kernels share."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite.binding import get_host_cpu_name
from platformdirs import user_cache_dir

from rrlearn.support.fingerprint import digest
from rrlearn.support.source import code_digest


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, free of the GIL, and keep the machine code on disk.

    numba notices only edits to a function's own file, not to the files that it calls into. So
    each version of the code gets its own folder, as does each kind of processor in a cluster.
    """
    kernel: Any = numba.njit(nogil=True, error_model="numpy")(function)
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_dir("rrlearn"))
    version = digest(code_digest(function.__module__), get_host_cpu_name())
    settings: Any = numba.config
    usual, settings.CACHE_DIR = settings.CACHE_DIR, str(root / version)
    with suppress(RuntimeError):  # no writable folder: compile in each process
        kernel.enable_caching()
        kernel._cache.save_overload = partial(_save, kernel._cache.save_overload, root / version)
    settings.CACHE_DIR = usual
    return kernel


def _save(save: Callable[..., None], folder: Path, *machine_code: Any) -> None:
    """Two processes that save at once could mix up numba's index, so take turns or do without."""
    from filelock import FileLock

    with suppress(OSError, NotImplementedError), FileLock(folder / "lock", timeout=30):
        save(*machine_code)


@compiled
def random_below(state: np.ndarray, bound: int) -> int:
    """Draw from range(bound) with SplitMix64, whose state is an array of one uint64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (int(np.int64(bits >> np.uint64(33))) * bound) >> 31


@compiled
def with_room(array: np.ndarray, size: int) -> np.ndarray:
    """The array itself if it holds `size` items, or else a longer copy."""
    if size <= len(array):
        return array
    longer = np.empty(2 * size, array.dtype)
    for i in range(len(array)):
        longer[i] = array[i]
    return longer
