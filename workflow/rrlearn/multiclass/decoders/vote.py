"""The paper's decoder: one vote for each model, and a tie goes to the larger class."""

import numpy as np

from rrlearn.multiclass.coded import Ballot, Decoder


def vote(ballot: Ballot) -> np.ndarray:
    yes = ballot.votes.sum(axis=0, dtype=float)
    return ballot.code.credit(yes, ballot.copies - yes)


VOTE = Decoder(vote, pairwise=True)
