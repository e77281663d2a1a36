"""Import and compile all that a method needs, so that no timing includes it."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Table, numeric_table
from rrlearn.ensembles.method import Method
from rrlearn.multiclass.base import Task
from rrlearn.study.recipe import Part, Recipe

ROWS = 24
CLASSES = ("a", "b", "c")


def warm_up(method: Method, table: Table) -> None:
    """Fit and apply the method on a few rows of the table, with made-up labels."""
    rows = np.arange(ROWS)
    data = Dataset(table.take(rows % len(table)), rows % len(CLASSES), CLASSES)
    with suppress(Exception):  # a plug-in may need more rows; the real fit reports real errors
        trainer = method.learner.prepare(data)
        classifier = method.fit(Task.of(trainer, data, seed=0))
        classifier.predict(data.table)
        classifier.predict_view(data.table, trainer.view, rows)  # as tuning does


def load_kernels(recipe: Recipe, decoders: Sequence[Part] = ()) -> None:
    """Warm a recipe up without any data set, also under these decoders."""
    table = numeric_table(np.random.default_rng(0).random((ROWS, 2)))
    method = recipe.build()
    warm_up(method, table)
    for decoder in decoders:
        warm_up(method.decoded_by(decoder.load()), table)
