"""The rules that turn an interval into a verdict. They were fixed before any result."""

from collections.abc import Iterable
from enum import StrEnum

import numpy as np

from rrlearn.study.stats.effects import Estimate
from rrlearn.study.stats.intervals import ALPHA, Interval

RATIO_MARGIN = 0.9  # of equivalence across data sets
POINT_MARGIN = 0.01  # and on one


class Verdict(StrEnum):
    """On a paper's claim."""

    REPRODUCED = "reproduced"
    NOT_REPRODUCED = "not reproduced"
    UNDECIDED = "undecided"
    NOT_RUN = "not run"


class Outcome(StrEnum):
    """How one method compares with another."""

    BETTER = "better"
    BETTER_BY_LITTLE = "better, but by under a tenth"
    EQUIVALENT = "equivalent"
    WORSE_BY_LITTLE = "worse, but by under a tenth"
    WORSE = "worse"
    UNDECIDED = "undecided"

    def reversed(self) -> "Outcome":
        """Give the outcome from the other method's side."""
        old, new = ("better", "worse") if "better" in self else ("worse", "better")
        return Outcome(self.replace(old, new))


def across_datasets(estimate: Estimate, corrected_p: float = 0) -> Outcome:
    """Judge the direction and size of a ratio of losses. Without a p, the intervals decide."""
    is_small = as_good(estimate.interval90) == Verdict.REPRODUCED
    if corrected_p < ALPHA and estimate.interval.high < 1:
        return Outcome.BETTER_BY_LITTLE if is_small else Outcome.BETTER
    if corrected_p < ALPHA and estimate.interval.low > 1:
        return Outcome.WORSE_BY_LITTLE if is_small else Outcome.WORSE
    return Outcome.EQUIVALENT if is_small else Outcome.UNDECIDED


def count_apart(ratios: Iterable[float]) -> int:
    """Count the ratios that lie outside the margin of equivalence."""
    return sum(not RATIO_MARGIN <= ratio <= 1 / RATIO_MARGIN for ratio in ratios)


def on_one_dataset(difference: float, difference90: Interval, mcnemar_p: float) -> Outcome:
    """Judge a difference of error rates. Within the margin, it is too small to matter."""
    return _outcome(as_good_on_one_dataset(difference90), difference, mcnemar_p)


def on_one_dataset_by_loss(
    difference: float, difference90: Interval, p: float, second_loss: float
) -> Outcome:
    """Judge a difference of losses. A loss has no points, so its margin is that of a ratio."""
    margin = (second_loss * (RATIO_MARGIN - 1), second_loss * (1 / RATIO_MARGIN - 1))
    return _outcome(_within(difference90, *margin), difference, p)


def _outcome(is_as_good: Verdict, difference: float, p: float) -> Outcome:
    if is_as_good == Verdict.REPRODUCED:
        return Outcome.EQUIVALENT
    if p < ALPHA:
        return Outcome.BETTER if difference < 0 else Outcome.WORSE
    return Outcome.UNDECIDED


def verdict(holds: bool, fails: bool) -> Verdict:
    """Give a verdict, which is undecided unless the evidence shows one of the two."""
    if holds:
        return Verdict.REPRODUCED
    if fails:
        return Verdict.NOT_REPRODUCED
    return Verdict.UNDECIDED


def lower(interval: Interval, published: float = np.nan) -> Verdict:
    """Judge the claim of a ratio below 1. A published ratio above 1 backs no such claim."""
    excludes_published = published < interval.low or published > interval.high
    fails = excludes_published if published < 1 else interval.low > 1
    return verdict(holds=interval.high < 1, fails=fails)


def higher(interval: Interval, published: float = np.nan) -> Verdict:
    """Judge the claim of a ratio above 1."""
    return lower(Interval(1 / interval.high, 1 / interval.low), 1 / published)


def about_twice(ratio: float) -> Verdict:
    """Judge the claim of a ratio within a factor of two of 2."""
    return Verdict.REPRODUCED if 1 <= ratio <= 4 else Verdict.NOT_REPRODUCED


def adds_nothing(interval90: Interval) -> Verdict:
    """Judge the claim of a ratio that is not below the margin."""
    return verdict(holds=interval90.low > RATIO_MARGIN, fails=interval90.high < RATIO_MARGIN)


def as_good(interval90: Interval) -> Verdict:
    """Judge the claim of a ratio within the margin."""
    return _within(interval90, RATIO_MARGIN, 1 / RATIO_MARGIN)


def as_good_on_one_dataset(difference90: Interval) -> Verdict:
    """Judge the claim of a difference within the margin."""
    return _within(difference90, -POINT_MARGIN, POINT_MARGIN)


def _within(interval: Interval, low: float, high: float) -> Verdict:
    inside = low <= interval.low and interval.high <= high
    outside = interval.high < low or interval.low > high
    return verdict(holds=inside, fails=outside)
