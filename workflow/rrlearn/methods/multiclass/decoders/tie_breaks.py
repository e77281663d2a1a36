"""Plain votes, with other ways to break a tie. Each adds less than one vote."""

import numpy as np

from rrlearn.methods.multiclass.coded import BinaryOutputs, Decoder
from rrlearn.methods.multiclass.decoders.vote import vote
from rrlearn.methods.multiclass.decoders.weighted import weighted_vote
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label

TIE_BREAK_DIVISOR = 100  # keeps a tie-break far below one vote


@stored("vote_smaller")
def smaller_class(outputs: BinaryOutputs) -> np.ndarray:
    """A tie goes to the class with fewer training rows."""
    return _break_ties(vote(outputs), np.arange(outputs.code.n_classes)[None, :])


@stored("vote_confidence")
def confidence(outputs: BinaryOutputs) -> np.ndarray:
    """A tie goes to the class with the higher weighted vote."""
    return _break_ties(vote(outputs), weighted_vote(outputs))


@stored("vote_head_to_head")
def head_to_head(outputs: BinaryOutputs) -> np.ndarray:
    """Count again, with only the matches between the leaders."""
    votes = vote(outputs)
    leads = (votes == votes.max(axis=1, keepdims=True)).T
    first, second = np.triu_indices(outputs.code.n_classes, 1)
    between_leaders = leads[first] & leads[second]
    yes = outputs.votes.sum(axis=0)
    for_positive = np.where(between_leaders, yes, 0)
    for_negative = np.where(between_leaders, outputs.copies - yes, 0)
    return _break_ties(votes, outputs.code.credit(for_positive, for_negative))


@stored("sonneborn_berger")
def sonneborn_berger(outputs: BinaryOutputs) -> np.ndarray:
    """As in chess, a tie goes to the class whose wins came against rivals with more votes."""
    votes = vote(outputs)
    first, second = np.triu_indices(outputs.code.n_classes, 1)
    yes = outputs.votes.sum(axis=0)
    for_positive = yes * votes.T[first]
    for_negative = (outputs.copies - yes) * votes.T[second]
    return _break_ties(votes, outputs.code.credit(for_positive, for_negative))


def _break_ties(votes: np.ndarray, preference: np.ndarray) -> np.ndarray:
    below_one = preference / (preference.max(axis=1, keepdims=True) + 1)
    return votes + below_one / TIE_BREAK_DIVISOR


SMALLER = Decoder(smaller_class, Label("ties to the smaller class"), pairwise=True)
CONFIDENCE = Decoder(confidence, Label("ties by confidence"), pairwise=True, calibrates="margins")
HEAD_TO_HEAD = Decoder(head_to_head, Label("ties head to head"), pairwise=True)
SONNEBORN_BERGER = Decoder(sonneborn_berger, Label("ties by Sonneborn–Berger"), pairwise=True)
