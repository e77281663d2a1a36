"""Compilation with numba, and the tools that all compiled kernels share.

The kernels look odd in four ways, each for the sake of speed:

- An index is cast to `np.uint64`, so that numba leaves out its check for a negative index. What is
  added to it must be unsigned too, or the sum is signed again.
- A hot loop adds or multiplies by a comparison where the processor could not predict a branch.
- A constant argument is wrapped, as in `np.bool_(True)` or `np.int64(1)`. numba would compile the
  function once more for each bare constant.
- A plain loop stands where NumPy has a function or a slice assignment, which compile slowly.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
import numpy as np
from llvmlite.binding import get_host_cpu_name

from rrlearn.support.files import user_cache
from rrlearn.support.fingerprint import code_digest, digest

INITIAL_ROOM = 64  # items in a new buffer that `with_room` will grow
LOCK_TIMEOUT_S = 30

# The constants of the SplitMix64 generator.
_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)


class CacheLocator:
    """Tells numba where a kernel's machine code lies: once for each user and version of the code.

    numba's own locators go by the path and the bytes of the kernel's file. They would compile again
    for another checkout or a new comment, and miss an edit to a file that the kernel calls into.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        # A cluster may have several kinds of processor, and a user several environments.
        code = code_digest(function.__module__)
        self.version = digest(code, get_host_cpu_name(), numba.__version__)
        self.folder = user_cache() / self.version

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "CacheLocator | None":
        """numba calls this and the following methods. None means that there is no cache."""
        locator = cls(function)
        try:
            locator.ensure_cache_path()
        except OSError:
            return None
        return locator

    def ensure_cache_path(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(self.folder)

    def get_source_stamp(self) -> str:
        return self.version

    def get_disambiguator(self) -> str:
        return "kernel"  # numba adds the module's and the function's name, which suffice


def compiled(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on first use, free of the GIL, and keep the machine code on disk."""
    kernel: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    settings: Any = numba.config
    usual_locators = getattr(settings, "CACHE_LOCATOR_CLASSES", "")
    settings.CACHE_LOCATOR_CLASSES = f"{__name__}.{CacheLocator.__name__}"
    # Without a folder for the cache, or with a numba whose cache is another, each process compiles.
    with suppress(RuntimeError, AttributeError):
        kernel.enable_caching()
        cache = kernel._cache
        cache.load_overload = partial(_load, cache.load_overload, cache.flush)
        cache.save_overload = partial(_save, cache.save_overload, Path(cache.cache_path))
    settings.CACHE_LOCATOR_CLASSES = usual_locators
    return kernel


def compiled_sums(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile, and allow sums to be reordered as in BLAS, so that dot products vectorize."""
    return compiled(function, fastmath={"reassoc", "contract"})


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Mark a step of a compiled function. numba pastes it in, and never compiles it alone."""
    return numba.njit(inline="always")(function)


def _load(load: Callable[..., Any], forget: Callable[[], None], *signature: Any) -> Any:
    """Load cached machine code. If a crash has damaged it, it is compiled again."""
    try:
        return load(*signature)
    except (EOFError, UnpicklingError):
        with suppress(OSError):
            forget()
        return None


def _save(save: Callable[..., None], folder: Path, *machine_code: Any) -> None:
    """Two processes that save at once could mix up numba's index, so take turns or do without."""
    from filelock import FileLock

    with (
        suppress(OSError, NotImplementedError, EOFError),
        FileLock(folder / "lock", timeout=LOCK_TIMEOUT_S),
    ):
        save(*machine_code)


@compiled
def random_below(state: np.ndarray, bound: int) -> int:
    """Draw from range(bound) with SplitMix64, whose state is an array of one uint64."""
    state[0] += _INCREMENT
    bits = state[0]
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MULTIPLIER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MULTIPLIER
    top_31_bits = int(np.int64(bits >> np.uint64(33)))
    return (top_31_bits * bound) >> 31  # scaling is faster than a remainder


@compiled
def with_room(array: np.ndarray, size: int) -> np.ndarray:
    """Return the array itself if it holds `size` items, or else a longer copy."""
    if size <= len(array):
        return array
    longer = np.empty(2 * size, array.dtype)
    for i in range(len(array)):
        longer[i] = array[i]
    return longer
