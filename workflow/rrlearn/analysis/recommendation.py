"""The model that a user's table gets."""

from typing import NamedTuple

from rrlearn.experiment.names import MethodId


class Recommendation(NamedTuple):
    """A candidate, and the loss that it can be expected to have in the headline case."""

    method: MethodId  # the one that is saved
    advised: MethodId  # the same, unless the user asked for another
    best: MethodId  # the single method with the lowest loss
    loss: float
    low: float
    high: float
    is_corrected: bool  # for having been chosen on the rows that score it
    fold_rows: int  # that the tested models learnt from, on average
    all_rows: int  # that the saved model learns from


class Expected(NamedTuple):
    """The saved model's loss on one case of new rows, with its 95 % interval."""

    rows: str  # as in `Case`
    loss: float
    low: float
    high: float
