"""Votes that count for more or less than one."""

import numpy as np

from rrlearn.learners.base import Models
from rrlearn.multiclass.base import Task
from rrlearn.multiclass.code import Code
from rrlearn.multiclass.coded import BinaryModels, BinaryOutputs, Decoder, batches, fit_code
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label

THRESHOLD = 0.75  # halfway from a guess to certainty


@stored("weighted_vote")
def weighted_vote(outputs: BinaryOutputs) -> np.ndarray:
    yes = outputs.probabilities.mean(axis=0)
    return outputs.code.credit(yes, 1 - yes)


@stored("threshold_vote")
def threshold_vote(outputs: BinaryOutputs) -> np.ndarray:
    yes = outputs.probabilities
    return outputs.code.credit((yes > THRESHOLD).sum(axis=0), (1 - yes > THRESHOLD).sum(axis=0))


@stored("accuracy_vote")
def accuracy_vote(outputs: BinaryOutputs) -> np.ndarray:
    votes, accuracy = outputs.votes, outputs.fitted.decoder_state.reshape(outputs.copies, -1, 1)
    return outputs.code.credit((votes * accuracy).sum(axis=0), (~votes * accuracy).sum(axis=0))


def _training_accuracy(fitted: BinaryModels, task: Task) -> np.ndarray:
    accuracies: list[float] = []
    for cut in batches(task, fitted.code, fitted.flips):
        problems = cut()
        entries, owners = problems.entries, problems.owners()
        rows = entries["row"].astype(np.int64)
        margins = fitted.models.score(task.trainer.view, len(accuracies) + owners, rows)[:, 0]
        right = entries["weight"] * ((margins > 0) == entries["label"])
        accuracies.extend(np.bincount(owners, right) / np.bincount(owners, entries["weight"]))
    return np.array(accuracies)


@stored("correcting")
def corrected_vote(outputs: BinaryOutputs) -> np.ndarray:
    """Moreira and Mayoraz (1998): weigh each pair by the chance that the row belongs to it."""
    yes, correctors, belongs = outputs.probabilities.mean(axis=0), outputs.fitted.decoder_state, 1.0
    if correctors is not None:
        belongs = correctors.probabilities(
            correctors.score_all(outputs.view, outputs.rows)[:, :, 0]
        )
        outputs.evaluations += yes.size
    return outputs.code.credit(belongs * yes, belongs * (1 - yes))


def _fit_correctors(fitted: BinaryModels, task: Task) -> Models | None:
    if task.n_classes == 2:
        return None
    return fit_code(task, Code.from_matrix(2 * abs(fitted.code.matrix()) - 1, task.n_classes))


WEIGHTED = Decoder(weighted_vote, Label("weighted votes"), pairwise=True)
ABOVE_THRESHOLD = Decoder(threshold_vote, Label("votes above a threshold"), pairwise=True)
BY_ACCURACY = Decoder(
    accuracy_vote, Label("votes by accuracy"), pairwise=True, learn=_training_accuracy
)
CORRECTING = Decoder(
    corrected_vote, Label("correcting classifiers"), pairwise=True, learn=_fit_correctors
)
