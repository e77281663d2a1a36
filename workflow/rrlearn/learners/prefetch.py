"""Ask the processor for memory before it is needed. numba has no such function."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from rrlearn.support.jit import compiled

LINE_BYTES = 64


@compiled
def prefetch_row(matrix: np.ndarray, row: int, first: int, last: int) -> None:
    """Columns `first` to `last` of a C-ordered matrix. It is only a hint, and reads nothing."""
    start = np.int64(matrix.ctypes.data) + row * matrix.strides[0]
    for offset in range(first * matrix.itemsize, last * matrix.itemsize + LINE_BYTES, LINE_BYTES):
        _prefetch(start + offset)  # type: ignore[call-arg]


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        number, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read, keep_close, is_data = number(0), number(3), number(1)
        builder.call(
            function, [builder.inttoptr(arguments[0], pointer), to_read, keep_close, is_data]
        )

    return numba.void(numba.int64), emit
