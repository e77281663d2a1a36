"""A user's function as a decoder."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrlearn.multiclass.coded import BinaryOutputs, Decoder
from rrlearn.support.errors import InputError
from rrlearn.support.stored_types import stored


def adapt(decoder: Any) -> Decoder:
    return decoder if isinstance(decoder, Decoder) else Decoder(GivenDecoder(decoder))


@stored("plugin_decoder")
@dataclass(frozen=True)
class GivenDecoder:
    """`function(probabilities, code)` maps (rows, columns) and (classes, columns) to scores."""

    function: Callable[[np.ndarray, np.ndarray], np.ndarray]

    def __call__(self, outputs: BinaryOutputs) -> np.ndarray:
        return self.checked(outputs.probabilities.mean(axis=0).T, outputs.code.matrix().astype(int))

    def checked(self, probabilities: np.ndarray, code: np.ndarray) -> np.ndarray:
        scores = np.asarray(self.function(probabilities, code), float)
        if scores.shape != (len(probabilities), len(code)) or not np.isfinite(scores).all():
            raise InputError("A decoder must return a finite score for each row and class.")
        return scores - scores.min(axis=1, keepdims=True).clip(max=0)
