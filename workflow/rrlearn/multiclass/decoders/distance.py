"""Decoders for any code: the class whose code word lies closest to the models' answers."""

import numpy as np

from rrlearn.learners.base import softmax
from rrlearn.multiclass.coded import Ballot, Decoder


def hamming(ballot: Ballot) -> np.ndarray:
    """A class that a column leaves out is half wrong there."""
    agreement = ballot.votes.mean(axis=0) - 0.5
    return softmax(ballot.code.credit(agreement, -agreement).round(9))


def lowest_loss(ballot: Ballot) -> np.ndarray:
    """By the loss that the models minimized: the hinge for an SVM, or else the square."""
    margins, by_hinge = ballot.margins, ballot.panel.models.output == "hinge"
    losses = ((1 - z).clip(0) if by_hinge else (1 - z) ** 2 for z in (margins, -margins))
    # A class that a column leaves out has the margin 0 there, and so the loss 1.
    return softmax(ballot.code.credit(*(1 - loss.mean(axis=0) for loss in losses)).round(12))


HAMMING, LOSS = Decoder(hamming), Decoder(lowest_loss)
