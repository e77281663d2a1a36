"""Each method's time beside the round robin's, at 10 and at 100 classes."""

from dataclasses import replace
from time import process_time

import numpy as np
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

from common import recipe_of
from rrlearn.data.dataset import Dataset
from rrlearn.data.table import numeric_table
from rrlearn.methods.fit import fit
from rrlearn.methods.names import MethodId
from rrlearn.methods.recipe import Part, Recipe
from rrlearn.parts import DECODERS
from rrlearn.study.evaluation.evaluate import load_kernels

TRAINING_ROWS = 3000
TEST_ROWS = 1000
CLASSES = (10, 100)
METHODS = [
    "ripper.round_robin.none",
    "ripper.dichotomy.none",
    "ripper.dichotomies.none",
    "c45.round_robin.none",
    "c45.dichotomy.none",
    "c45.dichotomies.none",
    "c45.round_robin.none/sonneborn_berger",
    "c45.round_robin.none/price",
    "c45.round_robin.none/dynamic",
    "svm.round_robin.none",
    "svm.dichotomy.none",
    "svm.dichotomies.none",
    "knn.round_robin.none",
    "knn.native.none",
    "extra_trees.native.none",
]


def recipe_with_decoder(name: str) -> Recipe:
    method = MethodId.parse(name)
    decoder = None if method.has_default_decoder else Part(DECODERS[method.decoder])
    return replace(recipe_of(name), decoder=decoder)


def measure(recipe: Recipe, n_classes: int) -> list[str]:
    """The CPU seconds of fitting and of predicting, and the error in %."""
    X, y = make_classification(
        TRAINING_ROWS + TEST_ROWS,
        20,
        n_informative=15,
        n_classes=n_classes,
        n_clusters_per_class=1,
        class_sep=2,
        random_state=0,
    )
    data = Dataset(numeric_table(X), y, tuple(map(str, range(n_classes))))
    train, test = map(data.take, np.split(np.arange(len(y)), [TRAINING_ROWS]))
    started = process_time()
    classifier = fit(recipe, train, 0).classifier
    fitted = process_time()
    error = np.mean(classifier.label(test.table) != test.labels)
    return [f"{fitted - started:.2f}", f"{process_time() - fitted:.2f}", f"{100 * error:.1f}"]


def main() -> None:
    headings = [each for n in CLASSES for each in (f"{n} classes: fit", "predict", "error")]
    print("| Method |", " | ".join(headings), "|")
    print("|---|" + "--:|" * len(headings))
    for name in METHODS:
        recipe = recipe_with_decoder(name)
        load_kernels(recipe)
        with threadpool_limits(1):
            cells = [cell for n_classes in CLASSES for cell in measure(recipe, n_classes)]
        print(f"| `{name}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
