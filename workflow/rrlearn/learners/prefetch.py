"""Ask the processor for memory before it is needed. numba has no such function."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from rrlearn.support.jit import compiled

LINE_BYTES = 64  # of a cache line


@compiled
def prefetch_row(matrix: np.ndarray, row: int, first: int, last: int) -> None:
    """Prefetch columns `first` to `last` of a row of a C-ordered matrix. This is only a hint."""
    start = np.int64(matrix.ctypes.data) + row * matrix.strides[0]
    for offset in range(first * matrix.itemsize, last * matrix.itemsize + LINE_BYTES, LINE_BYTES):
        _prefetch(start + offset)  # type: ignore[call-arg]


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        int32 = ir.IntType(32)
        pointer = ir.IntType(8).as_pointer()
        function_type = ir.FunctionType(ir.VoidType(), [pointer, int32, int32, int32])
        function = get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        target = builder.inttoptr(arguments[0], pointer)
        for_reading = int32(0)
        highest_locality = int32(3)
        data_cache = int32(1)
        builder.call(function, [target, for_reading, highest_locality, data_cache])

    return numba.void(numba.int64), emit
