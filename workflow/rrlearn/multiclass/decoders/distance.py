"""Decoders for any code: the class whose code word lies closest to the models' answers."""

import numpy as np

from rrlearn.learners.base import softmax
from rrlearn.multiclass.coded import BinaryOutputs, Decoder
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label


@stored("hamming")
def hamming(outputs: BinaryOutputs) -> np.ndarray:
    """A class that a column leaves out is half wrong there."""
    agreement = outputs.votes.mean(axis=0) - 0.5
    return softmax(outputs.code.credit(agreement, -agreement).round(9))


@stored("loss")
def lowest_loss(outputs: BinaryOutputs) -> np.ndarray:
    """By the loss that the models minimized: the hinge for an SVM, or else the square."""
    margins, by_hinge = outputs.margins, outputs.fitted.models.output == "hinge"
    losses = ((1 - z).clip(0) if by_hinge else (1 - z) ** 2 for z in (margins, -margins))
    # A class that a column leaves out has the margin 0 there, and so the loss 1.
    return softmax(outputs.code.credit(*(1 - loss.mean(axis=0) for loss in losses)).round(12))


HAMMING = Decoder(hamming, Label("Hamming decoding"))
LOSS = Decoder(lowest_loss, Label("loss decoding"))
