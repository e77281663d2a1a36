"""Bagging of the boosted learner."""

from rrlearn.ensembles.bagging import bag
from rrlearn.ensembles.boosting import boost
from rrlearn.ensembles.method import Ensemble, Method
from rrlearn.support.unkeyed import Label


def boost_and_bag(method: Method) -> Method:
    """Boost the method's learner, and bag the result."""
    return bag(boost(method))


BAGGED_BOOSTING = Ensemble(boost_and_bag, Label("bagged and boosted"))
