"""Votes that count for more or less than one."""

import numpy as np

from rrlearn.methods.learners.base import Models
from rrlearn.methods.multiclass.base import Task
from rrlearn.methods.multiclass.code import Code
from rrlearn.methods.multiclass.coded import BinaryModels, BinaryOutputs, Decoder, batches, fit_code
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label

THRESHOLD = 0.75  # halfway from a guess to certainty


@stored("weighted_vote")
def weighted_vote(outputs: BinaryOutputs) -> np.ndarray:
    """Each pair splits one vote by its probability."""
    yes = outputs.probabilities.mean(axis=0)
    return outputs.code.credit(yes, 1 - yes)


@stored("threshold_vote")
def threshold_vote(outputs: BinaryOutputs) -> np.ndarray:
    """A model votes only if its probability is above THRESHOLD."""
    yes = outputs.probabilities
    for_positive = (yes > THRESHOLD).sum(axis=0)
    for_negative = (1 - yes > THRESHOLD).sum(axis=0)
    return outputs.code.credit(for_positive, for_negative)


@stored("accuracy_vote")
def accuracy_vote(outputs: BinaryOutputs) -> np.ndarray:
    """Each vote counts as much as its model's accuracy on its own training rows."""
    votes = outputs.votes
    accuracy = outputs.fitted.decoder_state.reshape(outputs.copies, -1, 1)
    for_positive = np.where(votes, accuracy, 0).sum(axis=0)
    for_negative = np.where(votes, 0, accuracy).sum(axis=0)
    return outputs.code.credit(for_positive, for_negative)


def _training_accuracy(fitted: BinaryModels, task: Task) -> np.ndarray:
    accuracies: list[float] = []
    for cut in batches(task, fitted.code, fitted.flips):
        problems = cut()
        entries = problems.entries
        owners = problems.owners()
        models = len(accuracies) + owners  # after those of the earlier batches
        rows = entries["row"].astype(np.int64)
        margins = fitted.models.score(task.trainer.view, models, rows)[:, 0]
        is_right = (margins > 0) == entries["label"]
        right = np.bincount(owners, np.where(is_right, entries["weight"], 0))
        accuracies.extend(right / np.bincount(owners, entries["weight"]))
    return np.array(accuracies)


@stored("correcting")
def corrected_vote(outputs: BinaryOutputs) -> np.ndarray:
    """Weigh each pair by the chance that the row belongs to it (Moreira and Mayoraz 1998)."""
    correctors = outputs.fitted.decoder_state
    if correctors is None:
        return weighted_vote(outputs)
    yes = outputs.probabilities.mean(axis=0)
    margins = correctors.score_all(outputs.view, outputs.rows)[:, :, 0]
    outputs.evaluations += margins.size
    belongs = correctors.probabilities(margins)
    return outputs.code.credit(belongs * yes, belongs * (1 - yes))


def _fit_correctors(fitted: BinaryModels, task: Task) -> Models | None:
    """Fit a model for each pair against all other classes, if there are others."""
    if task.n_classes == 2:
        return None
    pair_against_rest = np.where(fitted.code.matrix() != 0, 1, -1)
    return fit_code(task, Code.from_matrix(pair_against_rest, task.n_classes))


WEIGHTED = Decoder(weighted_vote, Label("weighted votes"), pairwise=True, calibrates="margins")
ABOVE_THRESHOLD = Decoder(
    threshold_vote, Label("votes above a threshold"), pairwise=True, calibrates="margins"
)
BY_ACCURACY = Decoder(
    accuracy_vote, Label("votes by accuracy"), pairwise=True, learn=_training_accuracy
)
CORRECTING = Decoder(
    corrected_vote,
    Label("correcting classifiers"),
    pairwise=True,
    learn=_fit_correctors,
    calibrates="margins",
)
