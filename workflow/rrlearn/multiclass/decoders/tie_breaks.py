"""Plain votes, with other ways to break a tie. Each adds less than one vote."""

import numpy as np

from rrlearn.multiclass.coded import Ballot, Decoder
from rrlearn.multiclass.decoders.vote import vote
from rrlearn.multiclass.decoders.weighted import weighted_vote


def smaller_class(ballot: Ballot) -> np.ndarray:
    return _break_ties(vote(ballot), np.arange(ballot.code.n_classes)[None, :])


def confidence(ballot: Ballot) -> np.ndarray:
    return _break_ties(vote(ballot), weighted_vote(ballot))


def head_to_head(ballot: Ballot) -> np.ndarray:
    """Count again, with only the matches between the leaders."""
    votes, yes = vote(ballot), ballot.votes.sum(axis=0)
    leads = (votes == votes.max(axis=1, keepdims=True)).T
    counts = leads[ballot.code.classes[::2]] & leads[ballot.code.classes[1::2]]
    return _break_ties(votes, ballot.code.credit(yes * counts, (ballot.copies - yes) * counts))


def _break_ties(votes: np.ndarray, second: np.ndarray) -> np.ndarray:
    return votes + second / (second.max(axis=1, keepdims=True) + 1) / 100


SMALLER = Decoder(smaller_class, pairwise=True)
CONFIDENCE = Decoder(confidence, pairwise=True)
HEAD_TO_HEAD = Decoder(head_to_head, pairwise=True)
