"""Bagging of the boosted learner."""

from rrlearn.methods.ensembles.bagging import BAGS, bag, describe_bagging
from rrlearn.methods.ensembles.boosting import ROUNDS, boost
from rrlearn.methods.ensembles.method import Ensemble, Method
from rrlearn.support.errors import require
from rrlearn.support.unkeyed import Label


def boost_and_bag(method: Method, size: int = BAGS, rounds: int = ROUNDS) -> Method:
    """Boost the method's learner, and fit that on `size` bootstrap samples."""
    require("rounds", rounds, at_least=1, whole=True)
    return bag(boost(method, rounds), size)


def describe(size: int = BAGS, rounds: int = ROUNDS) -> str:
    """Describe the ensemble for a paper's section on methods."""
    return f"around up to {rounds} rounds of boosting, {describe_bagging(size)}"


BAGGED_BOOSTING = Ensemble(boost_and_bag, Label("bagged and boosted"), describe)
