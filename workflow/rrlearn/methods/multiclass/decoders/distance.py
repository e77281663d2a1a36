"""Decoders for any code: the class whose code word lies closest to the models' answers."""

import numpy as np

from rrlearn.methods.learners.base import softmax
from rrlearn.methods.multiclass.coded import BinaryOutputs, Decoder
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label

# Rounding the sums preserves exact ties.
HAMMING_DECIMALS = 9
LOSS_DECIMALS = 12


@stored("hamming")
def hamming(outputs: BinaryOutputs) -> np.ndarray:
    """Score by the fewest votes against a class. One that is left out is half wrong there."""
    agreement = outputs.votes.mean(axis=0) - 0.5
    return softmax(outputs.code.credit(agreement, -agreement).round(HAMMING_DECIMALS))


@stored("loss")
def lowest_loss(outputs: BinaryOutputs) -> np.ndarray:
    """Score by the loss that the models minimized: the hinge for an SVM, or else the square."""
    margins = outputs.margins
    loss = _hinge_loss if outputs.fitted.models.output == "hinge" else _squared_loss
    # How much less each side loses than a class that is left out, with margin 0 and loss 1.
    for_positive = 1 - loss(margins).mean(axis=0)
    for_negative = 1 - loss(-margins).mean(axis=0)
    return softmax(outputs.code.credit(for_positive, for_negative).round(LOSS_DECIMALS))


def _hinge_loss(margins: np.ndarray) -> np.ndarray:
    return (1 - margins).clip(0)


def _squared_loss(margins: np.ndarray) -> np.ndarray:
    return (1 - margins) ** 2


HAMMING = Decoder(hamming, Label("Hamming decoding"))
LOSS = Decoder(lowest_loss, Label("loss decoding"))
