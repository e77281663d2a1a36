"""Plain votes, with other ways to break a tie. Each adds less than one vote."""

import numpy as np

from rrlearn.multiclass.coded import BinaryOutputs, Decoder
from rrlearn.multiclass.decoders.vote import vote
from rrlearn.multiclass.decoders.weighted import weighted_vote
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label


@stored("vote_smaller")
def smaller_class(outputs: BinaryOutputs) -> np.ndarray:
    return _break_ties(vote(outputs), np.arange(outputs.code.n_classes)[None, :])


@stored("vote_confidence")
def confidence(outputs: BinaryOutputs) -> np.ndarray:
    return _break_ties(vote(outputs), weighted_vote(outputs))


@stored("vote_head_to_head")
def head_to_head(outputs: BinaryOutputs) -> np.ndarray:
    """Count again, with only the matches between the leaders."""
    votes, yes = vote(outputs), outputs.votes.sum(axis=0)
    leads = (votes == votes.max(axis=1, keepdims=True)).T
    counts = leads[outputs.code.classes[::2]] & leads[outputs.code.classes[1::2]]
    return _break_ties(votes, outputs.code.credit(yes * counts, (outputs.copies - yes) * counts))


def _break_ties(votes: np.ndarray, second: np.ndarray) -> np.ndarray:
    return votes + second / (second.max(axis=1, keepdims=True) + 1) / 100


SMALLER = Decoder(smaller_class, Label("ties to the smaller class"), pairwise=True)
CONFIDENCE = Decoder(confidence, Label("ties by confidence"), pairwise=True)
HEAD_TO_HEAD = Decoder(head_to_head, Label("ties head to head"), pairwise=True)
