"""A user's function as a decoder."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rrlearn.multiclass.coded import Ballot, Decoder
from rrlearn.support.errors import InputError


def adapt(decoder: Any) -> Decoder:
    return decoder if isinstance(decoder, Decoder) else Decoder(GivenDecoder(decoder))


@dataclass(frozen=True)
class GivenDecoder:
    """`function(probabilities, code)` maps (rows, columns) and (classes, columns) to scores."""

    function: Callable[[np.ndarray, np.ndarray], np.ndarray]

    def __call__(self, ballot: Ballot) -> np.ndarray:
        return self.checked(ballot.probabilities.mean(axis=0).T, ballot.code.matrix().astype(int))

    def checked(self, probabilities: np.ndarray, code: np.ndarray) -> np.ndarray:
        scores = np.asarray(self.function(probabilities, code), float)
        if scores.shape != (len(probabilities), len(code)) or not np.isfinite(scores).all():
            raise InputError("A decoder must return a finite score for each row and class.")
        return scores - scores.min(axis=1, keepdims=True).clip(max=0)
