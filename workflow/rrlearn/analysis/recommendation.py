"""The method that is recommended for a user's table."""

from typing import NamedTuple

from rrlearn.experiment.names import MethodId


class Recommendation(NamedTuple):
    """A method, and the loss that it can be expected to have on new rows."""

    method: MethodId
    best: MethodId  # the one with the lowest loss, which a cheaper one may tie with
    loss: float  # corrected for the choice
    low: float
    high: float
