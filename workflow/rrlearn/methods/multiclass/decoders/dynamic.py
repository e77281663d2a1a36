"""Dynamic one-vs-one (Galar and others 2013): only the classes of a row's neighbours compete.

A pair's model knows nothing of the other classes' rows, and its vote on them is noise.
"""

from typing import NamedTuple

import numpy as np

from rrlearn.methods.encoding import Encoder
from rrlearn.methods.learners.knn import block_rows, distances
from rrlearn.methods.multiclass.base import Task
from rrlearn.methods.multiclass.coded import BinaryModels, BinaryOutputs, Decoder
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label

NEIGHBOURS_A_CLASS = 3
MOST_NEIGHBOURS_A_CLASS = 6  # in the search for a second class


@stored("labelled_points")
class LabelledPoints(NamedTuple):
    """The training rows, scaled."""

    encoder: Encoder
    points: np.ndarray
    labels: np.ndarray


def _keep_rows(fitted: BinaryModels, task: Task) -> LabelledPoints:
    table = task.rows()
    encoder = Encoder.scaling(table)
    return LabelledPoints(encoder, encoder.transform(table), task.entries["label"].astype(np.int64))


@stored("dynamic")
def dynamic_vote(outputs: BinaryOutputs) -> np.ndarray:
    """Count weighted votes, from the matches between the classes that compete."""
    encoder, points, labels = outputs.fitted.decoder_state
    n_classes = outputs.code.n_classes
    rows = encoder.transform(outputs.table.take(outputs.rows))
    size = block_rows(points)
    blocks = []
    for begin in range(0, len(rows), size):
        by_distance = distances(rows[begin : begin + size], points).argsort(axis=1, stable=True)
        nearest = by_distance[:, : MOST_NEIGHBOURS_A_CLASS * n_classes]
        blocks.append(competitors(labels[nearest], n_classes))
    competes = np.vstack(blocks).T

    first, second = np.triu_indices(n_classes, 1)
    is_played = competes[first] & competes[second]
    yes = outputs.probabilities.mean(axis=0)
    return outputs.code.credit(is_played * yes, is_played * (1 - yes))


def competitors(neighbours: np.ndarray, n_classes: int) -> np.ndarray:
    """Tell whether each class competes, from the labels of each row's nearest neighbours.

    If the usual number of neighbours all have one class, the next class joins it. If there is
    none, all classes compete.
    """
    rows = np.arange(len(neighbours))
    competes = np.zeros((len(neighbours), n_classes), bool)
    competes[rows[:, None], neighbours[:, : NEIGHBOURS_A_CLASS * n_classes]] = True
    is_other = neighbours != neighbours[:, :1]
    competes[rows, neighbours[rows, is_other.argmax(axis=1)]] = True
    competes[~is_other.any(axis=1)] = True
    return competes


DYNAMIC = Decoder(
    dynamic_vote, Label("dynamic votes"), pairwise=True, learn=_keep_rows, calibrates="margins"
)
