"""The plug-ins that the sample models hold."""

import numpy as np
from sklearn.naive_bayes import GaussianNB


class Bayes(GaussianNB):
    pass


def ring(n_classes, rng):
    own = np.eye(n_classes, dtype=int)
    return np.hstack([2 * own - 1, own - np.roll(own, 1, axis=0)])


def weakest_link(probabilities, code):
    positive = probabilities[:, None, :]
    return np.select([code > 0, code < 0], [positive, 1 - positive], 1).min(axis=2)
