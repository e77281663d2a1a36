"""The rules that turn an interval into a verdict. They were fixed before any result."""

import numpy as np

from rrlearn.analysis.statistics import Interval

REPRODUCED, NOT_REPRODUCED = "reproduced", "not reproduced"
INCONCLUSIVE, NOT_RUN = "inconclusive", "not run"
ANSWERS = {REPRODUCED: "yes", NOT_REPRODUCED: "no"}  # to a question

RATIO_MARGIN = 0.9  # of equivalence across data sets
POINT_MARGIN = 0.01  # and on one


def verdict(holds: bool, fails: bool) -> str:
    return REPRODUCED if holds else NOT_REPRODUCED if fails else INCONCLUSIVE


def lower(interval: Interval, published: float = np.nan) -> str:
    """The claim is a ratio below 1. A published ratio on the other side of 1 backs no claim."""
    excluded = published < interval.low or published > interval.high
    return verdict(interval.high < 1, excluded if published < 1 else interval.low > 1)


def higher(interval: Interval, published: float = np.nan) -> str:
    return lower(Interval(1 / interval.high, 1 / interval.low), 1 / published)


def adds_nothing(interval90: Interval) -> str:
    return verdict(interval90.low > RATIO_MARGIN, interval90.high < RATIO_MARGIN)


def as_good(interval90: Interval) -> str:
    return _within(interval90, RATIO_MARGIN, 1 / RATIO_MARGIN)


def as_good_on_one_set(difference90: Interval) -> str:
    return _within(difference90, -POINT_MARGIN, POINT_MARGIN)


def _within(interval: Interval, low: float, high: float) -> str:
    inside = low <= interval.low and interval.high <= high
    return verdict(inside, interval.high < low or interval.low > high)
