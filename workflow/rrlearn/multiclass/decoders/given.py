"""A user's function as a decoder."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrlearn.multiclass.coded import BinaryOutputs, Decoder
from rrlearn.support.errors import InputError
from rrlearn.support.stored_types import stored


def adapt(decoder: Any) -> Decoder:
    """Wrap a user's function, and pass a decoder through."""
    if isinstance(decoder, Decoder):
        return decoder
    return Decoder(GivenDecoder(decoder), calibrates="margins")


@stored("plugin_decoder")
@dataclass(frozen=True)
class GivenDecoder:
    """`function(probabilities, code)` maps (rows, columns) and (classes, columns) to scores."""

    function: Callable[[np.ndarray, np.ndarray], np.ndarray]

    def __call__(self, outputs: BinaryOutputs) -> np.ndarray:
        probabilities = outputs.probabilities.mean(axis=0).T
        return self.checked(probabilities, outputs.code.matrix().astype(int))

    def checked(self, probabilities: np.ndarray, code: np.ndarray) -> np.ndarray:
        """Call the function, refuse a malformed answer, and shift any negative scores up to 0."""
        scores = np.asarray(self.function(probabilities, code), float)
        if scores.shape != (len(probabilities), len(code)) or not np.isfinite(scores).all():
            raise InputError("A decoder must return a finite score for each row and class.")
        return scores - scores.min(axis=1, keepdims=True).clip(max=0)
