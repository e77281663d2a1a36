"""Pairwise coupling: the class probabilities that best explain the pairwise ones."""

from functools import partial

import numpy as np

from rrlearn.methods.multiclass.coded import BinaryOutputs, Decoder
from rrlearn.support.jit import compiled
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label

MIN_PROBABILITY = 1e-7  # the closest that a pairwise probability comes to 0 or 1
MAX_CYCLES = 500
TOLERANCE = 1e-7
DECIMALS = 14  # rounding preserves exact ties


@stored("hastie_tibshirani")
def hastie_tibshirani(outputs: BinaryOutputs) -> np.ndarray:
    """Minimize the Kullback–Leibler distance to the pairwise outputs, weighted by pair size."""
    return _iterate(_pairwise(outputs), outputs.fitted.class_weights)


@stored("wu_lin_weng")
def wu_lin_weng(outputs: BinaryOutputs) -> np.ndarray:
    """Minimize Σ (rⱼᵢ pᵢ − rᵢⱼ pⱼ)², with rᵢⱼ = P(i | i or j)."""
    wins = _pairwise(outputs)
    n_classes = outputs.code.n_classes
    diagonal = np.arange(n_classes)
    # A linear system for each row. Its last equation and unknown enforce Σ p = 1.
    system = np.ones((len(wins), n_classes + 1, n_classes + 1))
    system[:, :-1, :-1] = -wins * wins.transpose(0, 2, 1)
    system[:, diagonal, diagonal] = (wins**2).sum(axis=1)
    system[:, -1, -1] = 0
    right_side = np.append(np.zeros(n_classes), 1)
    probabilities = np.linalg.solve(system, right_side)[:, :-1]
    return probabilities.round(DECIMALS).clip(0)


@stored("price")
def price(outputs: BinaryOutputs) -> np.ndarray:
    """Couple as Price and others (1995): pᵢ = 1 / (Σⱼ 1/rᵢⱼ − (c − 2)), rᵢⱼ = P(i | i or j)."""
    second_wins = clipped_probabilities(outputs)
    inverses = outputs.code.credit(1 / second_wins, 1 / (1 - second_wins))
    estimates = 1 / (inverses - (outputs.code.n_classes - 2))
    return (estimates / estimates.sum(axis=1, keepdims=True)).round(DECIMALS)


def clipped_probabilities(outputs: BinaryOutputs) -> np.ndarray:
    """Give each column's probability of its positive side, clipped so as to divide by it."""
    return outputs.probabilities.mean(axis=0).clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)


def _pairwise(outputs: BinaryOutputs) -> np.ndarray:
    """Give P(i | i or j) at [row, i, j], with 0 on the diagonal."""
    code = outputs.code
    second_wins = clipped_probabilities(outputs).T
    first, second = np.triu_indices(code.n_classes, 1)
    wins = np.zeros((len(second_wins), code.n_classes, code.n_classes))
    wins[:, second, first] = second_wins
    wins[:, first, second] = 1 - second_wins
    return wins


@compiled
def _iterate(wins: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Rescale each class's probability in turn, until its expected wins are those observed."""
    n_classes = len(sizes)
    result = np.ones((len(wins), n_classes))
    observed = np.empty(n_classes)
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


_coupling = partial(Decoder, pairwise=True, calibrates="margins", keeps_probabilities=True)
HASTIE_TIBSHIRANI = _coupling(hastie_tibshirani, Label("Hastie–Tibshirani"))
PRICE = _coupling(price, Label("Price's coupling"))
WU_LIN_WENG = _coupling(wu_lin_weng, Label("Wu–Lin–Weng"))
