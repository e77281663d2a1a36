"""A user's function or class as a decoder."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rrlearn.methods.encoding import Encoder
from rrlearn.methods.multiclass.base import Task
from rrlearn.methods.multiclass.coded import BinaryModels, BinaryOutputs, Decoder
from rrlearn.support.errors import InputError
from rrlearn.support.references import named_after
from rrlearn.support.stored_types import stored


def adapt(decoder: Any) -> Decoder:
    """Wrap a user's function or class, and pass a decoder through."""
    if isinstance(decoder, Decoder):
        return decoder
    given = GivenDecoder(decoder)
    plain = Decoder(given, calibrates="margins", keeps_probabilities=True)  # the user must know
    if isinstance(decoder, type):
        return replace(plain, train=given.train)
    if "X" in named_after(decoder, 2):
        return replace(plain, learn=_learn_scaling)
    return plain


@stored("plugin_decoder_state")
class Learnt(NamedTuple):
    """What a decoder that sees the data keeps of the training rows."""

    encoder: Encoder
    instance: Any = None  # of a class, after its `fit`


@stored("plugin_decoder")
@dataclass(frozen=True)
class GivenDecoder:
    """A function that scores the classes, or a class whose instances do so after their `fit`."""

    function: Any

    def __call__(self, outputs: BinaryOutputs) -> np.ndarray:
        probabilities = outputs.probabilities.mean(axis=0).T
        code = outputs.code.matrix().astype(int)
        learnt = outputs.fitted.decoder_state
        if learnt is None:
            return checked_scores(self.function, probabilities, code, X=None)
        features = learnt.encoder.transform(outputs.table.take(outputs.rows))
        function = self.function if learnt.instance is None else learnt.instance
        return checked_scores(function, probabilities, code, features)

    def train(self, fitted: BinaryModels, held_out: Task, probabilities: np.ndarray) -> Learnt:
        """Fit an instance of the class to out-of-fold probabilities."""
        table = held_out.rows()
        encoder = Encoder.scaling(table)
        instance = self.function()
        instance.fit(
            probabilities.mean(axis=0).T,
            fitted.code.matrix().astype(int),
            encoder.transform(table),
            held_out.entries["label"].astype(np.int64),
        )
        return Learnt(encoder, instance)


def _learn_scaling(fitted: BinaryModels, task: Task) -> Learnt:
    return Learnt(Encoder.scaling(task.rows()))


def checked_scores(
    function: Callable[..., Any], probabilities: np.ndarray, code: np.ndarray, X: np.ndarray | None
) -> np.ndarray:
    """Call a decoder, refuse a malformed answer, and shift any negative scores up to 0."""
    data = {"X": X} if X is not None and "X" in named_after(function, 2) else {}
    scores = np.asarray(function(probabilities, code, **data), float)
    if scores.shape != (len(probabilities), len(code)) or not np.isfinite(scores).all():
        raise InputError("A decoder must return a finite score for each row and class.")
    return scores - scores.min(axis=1, keepdims=True).clip(max=0)
