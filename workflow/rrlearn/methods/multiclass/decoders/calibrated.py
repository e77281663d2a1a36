"""Class probabilities from calibrated binary models, for any learner and any code."""

import numpy as np

from rrlearn.methods.multiclass.coded import BinaryOutputs, Decoder
from rrlearn.methods.multiclass.decoders.coupling import clipped_probabilities, wu_lin_weng
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label

STEPS = 200  # the same for all rows, so that no row's answer depends on the others


@stored("calibrated")
def calibrated(outputs: BinaryOutputs) -> np.ndarray:
    """Couple a round robin as libsvm does, and any other code as Huang, Weng and Lin (2006) do."""
    if outputs.code.is_all_pairs():
        return wu_lin_weng(outputs)
    yes = clipped_probabilities(outputs).T
    return bradley_terry(yes, outputs.code.matrix())


@stored("probabilities")
def class_probabilities(outputs: BinaryOutputs) -> np.ndarray:
    """One against all has a probability for each class already. Any other code is coupled."""
    code = outputs.code
    is_square = code.n_columns == code.n_classes
    if is_square and np.array_equal(code.matrix(), 2 * np.eye(code.n_classes) - 1):
        return outputs.probabilities.mean(axis=0).T
    return calibrated(outputs)


def bradley_terry(yes: np.ndarray, code: np.ndarray) -> np.ndarray:
    """Compute the class probabilities under which each column's positive side has the share `yes`.

    As far as they can: it minimizes the Kullback–Leibler distance, summed over the columns. `yes`
    has the shape (rows, columns), and `code` (classes, columns).
    """
    positive = (code > 0).astype(float)
    negative = (code < 0).astype(float)
    probabilities = np.full((len(yes), len(code)), 1 / len(code))
    for _ in range(STEPS):
        positive_mass = probabilities @ positive
        negative_mass = probabilities @ negative
        observed = (yes / positive_mass) @ positive.T + ((1 - yes) / negative_mass) @ negative.T
        expected = (1 / (positive_mass + negative_mass)) @ (positive + negative).T
        # Half a step, since all classes move at once and could overshoot.
        probabilities *= np.sqrt(observed / expected)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
    return probabilities


CALIBRATED = Decoder(
    calibrated, Label("calibrated probabilities"), calibrates="all", keeps_probabilities=True
)
PROBABILITIES = Decoder(
    class_probabilities,
    Label("probabilities"),
    calibrates="margins and votes",
    keeps_probabilities=True,
)
