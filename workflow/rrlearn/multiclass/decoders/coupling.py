"""Pairwise coupling: the class probabilities that best explain the pairwise ones."""

import numpy as np

from rrlearn.multiclass.coded import BinaryOutputs, Decoder
from rrlearn.support.jit import compiled
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label

CERTAINTY = 1e-7  # the closest that a pairwise probability comes to 0 or 1
MAX_CYCLES, TOLERANCE = 500, 1e-7


@stored("hastie_tibshirani")
def hastie_tibshirani(outputs: BinaryOutputs) -> np.ndarray:
    return _iterate(_pairwise(outputs), outputs.fitted.class_weights)


@stored("wu_lin_weng")
def wu_lin_weng(outputs: BinaryOutputs) -> np.ndarray:
    wins, n_classes = _pairwise(outputs), outputs.code.n_classes
    system, diagonal = np.ones((len(wins), n_classes + 1, n_classes + 1)), np.arange(n_classes)
    system[:, :-1, :-1] = -wins * wins.transpose(0, 2, 1)
    system[:, diagonal, diagonal] = (wins**2).sum(axis=1)
    system[:, -1, -1] = 0
    solution = np.linalg.solve(system, np.eye(n_classes + 1)[-1])[:, :-1]
    return solution.round(14).clip(0)  # rounded, so that an exact tie stays one


def _pairwise(outputs: BinaryOutputs) -> np.ndarray:
    """P(i | i or j) at [row, i, j], with 0 on the diagonal."""
    later = outputs.probabilities.mean(axis=0).T.clip(CERTAINTY, 1 - CERTAINTY)
    wins = np.zeros((len(later), outputs.code.n_classes, outputs.code.n_classes))
    first, second = outputs.code.classes[::2], outputs.code.classes[1::2]
    wins[:, second, first], wins[:, first, second] = later, 1 - later
    return wins


@compiled
def _iterate(wins: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    n_classes = len(sizes)
    result, observed = np.ones((len(wins), n_classes)), np.empty(n_classes)
    for row in range(len(wins)):
        p = result[row]
        for i in range(n_classes):
            observed[i] = 0.0
            for j in range(n_classes):
                observed[i] += (sizes[i] + sizes[j]) * wins[row, i, j]
        for _ in range(MAX_CYCLES):
            total = change = 0.0
            for i in range(n_classes):
                expected = -sizes[i] / p[i]  # cancels the term for j = i
                for j in range(n_classes):
                    expected += (sizes[i] + sizes[j]) / (p[i] + p[j])
                change = max(change, abs(observed[i] / expected - p[i]))
                p[i] = observed[i] / expected
                total += p[i]
            for i in range(n_classes):
                p[i] /= total
            if change < TOLERANCE:
                break
    return result


HASTIE_TIBSHIRANI = Decoder(hastie_tibshirani, Label("Hastie–Tibshirani"), pairwise=True)
WU_LIN_WENG = Decoder(wu_lin_weng, Label("Wu–Lin–Weng"), pairwise=True)
