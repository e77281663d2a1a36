"""Predict with xgboost's C library. Its Python package would first import all of scikit-learn."""

import ctypes
import json
import runpy
import weakref
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from rrlearn.support.errors import InputError


class Booster:
    """A model of trees, from xgboost's own format."""

    def __init__(self, content: np.ndarray, n_threads: int | None) -> None:
        self._arguments = content, n_threads
        self._handle = ctypes.c_void_p()
        _call("XGBoosterCreate", None, ctypes.c_uint64(0), ctypes.byref(self._handle))
        weakref.finalize(self, _library().XGBoosterFree, self._handle)
        size = ctypes.c_uint64(len(content))
        try:
            _call("XGBoosterLoadModelFromBuffer", self._handle, content.tobytes(), size)
        except RuntimeError as error:
            raise InputError(
                "The installed xgboost cannot read the model. Install the version that the "
                "model's manifest.json lists."
            ) from error
        _call("XGBoosterSetParam", self._handle, b"nthread", str(n_threads or 0).encode())

    def __reduce__(self) -> tuple[Any, ...]:
        return Booster, self._arguments

    def predict(self, inputs: Any, missing: float, *, margins: bool) -> np.ndarray:
        """As `xgboost.Booster.inplace_predict`."""
        if sparse.issparse(inputs):
            function = "XGBoosterPredictFromCSR"
            inputs = inputs.tocsr()
            arrays = map(_interface, (inputs.indptr, inputs.indices, inputs.data))
            data: list[Any] = [*arrays, ctypes.c_uint64(inputs.shape[1])]
        else:
            function = "XGBoosterPredictFromDense"
            inputs = np.ascontiguousarray(inputs)
            data = [_interface(inputs)]
        settings = {
            "type": int(margins),
            "missing": missing,
            "training": False,
            "iteration_begin": 0,
            "iteration_end": 0,  # which means all
            "strict_shape": False,
            "cache_id": 0,
        }
        shape = ctypes.POINTER(ctypes.c_uint64)()
        n_dimensions = ctypes.c_uint64()
        values = ctypes.POINTER(ctypes.c_float)()
        results = map(ctypes.byref, (shape, n_dimensions, values))
        _call(function, self._handle, *data, json.dumps(settings).encode(), None, *results)
        output = np.empty(shape[: n_dimensions.value], np.float32)
        ctypes.memmove(output.ctypes.data, values, output.nbytes)
        return output


@cache
def _library() -> ctypes.CDLL:
    package: Any = find_spec("xgboost")
    finder = runpy.run_path(str(Path(package.origin).with_name("libpath.py")))
    library = ctypes.CDLL(finder["find_lib_path"]()[0])
    library.XGBGetLastError.restype = ctypes.c_char_p
    return library


def _call(function: str, *arguments: Any) -> None:
    if getattr(_library(), function)(*arguments):
        raise RuntimeError(_library().XGBGetLastError().decode())


def _interface(array: np.ndarray) -> bytes:
    return json.dumps(array.__array_interface__).encode()
