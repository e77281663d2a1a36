"""Votes that count for more or less than one."""

import numpy as np

from rrlearn.learners.base import Models
from rrlearn.multiclass.base import Task
from rrlearn.multiclass.code import Code
from rrlearn.multiclass.coded import Ballot, Decoder, Panel, batches, fit_code

THRESHOLD = 0.75  # halfway from a guess to certainty


def weighted_vote(ballot: Ballot) -> np.ndarray:
    yes = ballot.probabilities.mean(axis=0)
    return ballot.code.credit(yes, 1 - yes)


def threshold_vote(ballot: Ballot) -> np.ndarray:
    yes = ballot.probabilities
    return ballot.code.credit((yes > THRESHOLD).sum(axis=0), (1 - yes > THRESHOLD).sum(axis=0))


def accuracy_vote(ballot: Ballot) -> np.ndarray:
    votes, accuracy = ballot.votes, ballot.panel.learnt.reshape(ballot.copies, -1, 1)
    return ballot.code.credit((votes * accuracy).sum(axis=0), (~votes * accuracy).sum(axis=0))


def _training_accuracy(panel: Panel, task: Task) -> np.ndarray:
    accuracies: list[float] = []
    for cut in batches(task, panel.code, panel.flips):
        problems = cut()
        entries, owners = problems.entries, problems.owners()
        rows = entries["row"].astype(np.int64)
        margins = panel.models.score(task.trainer.view, len(accuracies) + owners, rows)[:, 0]
        right = entries["weight"] * ((margins > 0) == entries["label"])
        accuracies.extend(np.bincount(owners, right) / np.bincount(owners, entries["weight"]))
    return np.array(accuracies)


def corrected_vote(ballot: Ballot) -> np.ndarray:
    """Moreira and Mayoraz (1998): weigh each pair by the chance that the row belongs to it."""
    yes, correctors, belongs = ballot.probabilities.mean(axis=0), ballot.panel.learnt, 1.0
    if correctors is not None:
        belongs = correctors.probabilities(correctors.score_all(ballot.view, ballot.rows)[:, :, 0])
        ballot.evaluations += yes.size
    return ballot.code.credit(belongs * yes, belongs * (1 - yes))


def _fit_correctors(panel: Panel, task: Task) -> Models | None:
    if task.n_classes == 2:
        return None
    return fit_code(task, Code.from_matrix(2 * abs(panel.code.matrix()) - 1, task.n_classes))


WEIGHTED = Decoder(weighted_vote, pairwise=True)
ABOVE_THRESHOLD = Decoder(threshold_vote, pairwise=True)
BY_ACCURACY = Decoder(accuracy_vote, pairwise=True, learn=_training_accuracy)
CORRECTING = Decoder(corrected_vote, pairwise=True, learn=_fit_correctors)
