"""The paper's decoder: one vote for each model, and a tie goes to the larger class."""

import numpy as np

from rrlearn.methods.multiclass.coded import BinaryOutputs, Decoder
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label


@stored("vote")
def vote(outputs: BinaryOutputs) -> np.ndarray:
    """Return the number of models that vote for each class."""
    yes = outputs.votes.sum(axis=0, dtype=float)
    return outputs.code.credit(yes, outputs.copies - yes)


vote.adds_up = True  # type: ignore[attr-defined]  # over any parts of the code
VOTE = Decoder(vote, Label("votes"), pairwise=True)
