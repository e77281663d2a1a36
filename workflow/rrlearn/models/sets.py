"""Sets of classes, by conformal prediction with the probability of the true class as its score."""

from math import floor

import numpy as np

from rrlearn.models.card import BlendCard

MAX_SCORES = 2000  # that a model keeps. A coverage is then exact to 0.05 points.
# Held-out probabilities were stored in float32, and calibration magnifies that rounding. Rows that
# tie with the threshold, as most do under a vote, must not fall below it for that reason.
TIE = 1e-4  # relative


def conformal_scores(probabilities: np.ndarray, truth: np.ndarray) -> list[float]:
    """What each held-out row got for its own class, in order, and thinned out evenly if many."""
    scores = np.sort(probabilities[np.arange(len(truth)), truth])
    if len(scores) > MAX_SCORES:
        scores = scores[np.arange(1, MAX_SCORES + 1) * len(scores) // (MAX_SCORES + 1)]
    return scores.tolist()


def threshold(scores: list[float], coverage: float) -> float:
    """The probability that a new row's true class reaches with a chance of at least `coverage`.

    It is 0 if the held-out rows are too few to show that any class may be left out.
    """
    n_below = floor(round((1 - coverage) * (len(scores) + 1), 9))
    return (1 - TIE) * scores[min(n_below, len(scores)) - 1] if n_below and scores else 0.0


def smallest_size(blend: BlendCard) -> int:
    """Give 1 if a set must hold the predicted class, and 0 if it may be empty.

    The winner's share of a vote falls with the number of classes. So if the folds lacked a rare
    class, each winner of the final model lies below all of theirs, and so below the threshold.
    """
    shares = [member["share"] for member in blend.members]
    return int(np.dot(shares, blend.votes) >= 0.5)
