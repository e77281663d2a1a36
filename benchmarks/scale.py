"""How a round robin's time and memory grow, and the largest cases. Each runs in its own process."""

import argparse
import pickle
import sys
import tempfile
from itertools import product
from pathlib import Path
from time import perf_counter, process_time
from typing import Any

import numpy as np
from sklearn.datasets import make_classification
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from common import builtin, measured, recipe_of
from rrlearn import C45Classifier, RipperClassifier, RoundRobinClassifier
from rrlearn.data import table
from rrlearn.data.dataset import Dataset, Folding, split
from rrlearn.data.table import numeric_table
from rrlearn.methods.fit import fit as fit_method
from rrlearn.study.evaluation.evaluate import evaluate

USUAL = {"rows": 5000, "columns": 20, "classes": 10}
FACTORS = (1, 3, 10)
LEARNERS = {"RIPPER": RipperClassifier, "C4.5": C45Classifier}
MANY = {
    "RIPPER": ("ripper.double_round_robin", None),
    "C4.5": ("c45.round_robin", DecisionTreeClassifier()),
    "linear SVM": ("linear_svm.round_robin", LinearSVC()),
}
MANY_ROWS = 9000
NEW_ROWS = 1000


def synthetic(rows: int, columns: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    informative = min(20, columns - 5)
    return make_classification(
        rows, columns, n_informative=informative, n_classes=classes, random_state=0
    )


def fit(learner: str, threads: str, *size: str) -> None:
    model = RoundRobinClassifier(LEARNERS[learner](), n_jobs=int(threads), random_state=0)
    model.fit(*synthetic(100, 20, 3))
    X, y = synthetic(*map(int, size))
    started = perf_counter()
    model.fit(X, y)
    print(f"{perf_counter() - started:.2f}")


def covertype() -> None:
    """A whole training job on a table of covertype's shape."""
    X, y = synthetic(581_012, 54, 7)
    X[:, 10:] = X[:, 10:] > 1
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table")
        Dataset(numeric_table(X), y.astype(np.int32), tuple("1234567"), 15_120).save(path)
        started = perf_counter()
        mb = measured([sys.executable, __file__, "--case", "job", folder])[1]
    print(
        f"covertype's shape, a double round robin job: {perf_counter() - started:.1f} s, {mb:.0f} "
        "MB"
    )


def job(folder: str) -> None:
    data = Dataset.load(Path(folder, "table"))
    method = recipe_of("ripper.double_round_robin.none")
    evaluation = evaluate(data, data.folds(split(data, Folding())), method, seed=0)
    evaluation.predictions.save(Path(folder, "predictions"), provenance={})


def binned() -> None:
    X, y = synthetic(70_000, 20, 10)
    for name, learner in LEARNERS.items():
        for kind, limit in (("binned", 4096), ("exact", len(y))):
            table.MAX_EXACT_VALUES = limit
            model = RoundRobinClassifier(learner(), random_state=0).fit(X[:20_000], y[:20_000])
            print(f"{name}, {kind}: {100 - 100 * model.score(X[20_000:], y[20_000:]):.2f} % error")


def letter(mirror: str = "") -> None:
    data = builtin("letter", mirror or None)
    X, y, n = data.table.values, data.labels, data.n_train
    for double, decoder in [(True, "vote"), *((False, x) for x in ("vote", "qweighted", "dag"))]:
        model = RoundRobinClassifier(RipperClassifier(), double, decoder, random_state=0)
        model.fit(X[:99], y[:99]).predict(X[:9])
        started = process_time()
        classifier, fitted = model.fit(X[:n], y[:n]).classifier_, process_time()
        for _ in range(20):
            labels, _, asked = classifier.predict(data.table.take(slice(n, None)))
        print(
            f"letter, {'double' if double else 'single'}, {decoder}: fit {fitted - started:.2f} s, "
            f"predict {(process_time() - fitted) * 50:.1f} ms, {asked / len(labels):.1f} models a "
            f"row, {100 * np.mean(labels != y[n:]):.2f} % error"
        )


def many(learner: str, peer: str, classes: str) -> None:
    """Fit a round robin of many classes, store it, and predict with it. Or let the peer do so."""
    rng = np.random.default_rng(0)
    y = np.arange(MANY_ROWS + NEW_ROWS) % int(classes)
    X = rng.normal(scale=1.2, size=(int(classes), 20))[y] + rng.normal(size=(len(y), 20))
    method, base = MANY[learner]

    def fitted_on(rows: np.ndarray | slice) -> Any:
        if peer:
            return OneVsOneClassifier(base).fit(X[rows], y[rows])
        data = Dataset(numeric_table(X), y.astype(np.int32), tuple(map(str, np.unique(y))))
        return fit_method(recipe_of(f"{method}.none"), data.take(rows), seed=0).classifier

    def labels_of(model: Any) -> np.ndarray:
        return model.predict(X[MANY_ROWS:]) if peer else model.label(numeric_table(X[MANY_ROWS:]))

    labels_of(fitted_on(y < 3))  # which compiles
    started = process_time()
    model = fitted_on(slice(MANY_ROWS))
    fitted = process_time()
    error = 100 * np.mean(labels_of(model) != y[MANY_ROWS:])
    print(
        f"fit {fitted - started:.1f} s, predict {process_time() - fitted:.1f} s, "
        f"{len(pickle.dumps(model)) / 2**20:.0f} MB stored, {error:.1f} % error",
    )


def many_classes() -> None:
    for classes, learner in product((150, 1000), MANY):
        # At 1,000 classes, the peer's floats for each new row and each pair alone take 4 GB.
        has_peer = MANY[learner][1] is not None and classes == 150
        for peer in ["", "OneVsOneClassifier"][: 1 + has_peer]:
            figures, mb = case("many", learner, peer, classes)
            print(
                f"{classes} classes, {learner}, {peer or 'rrlearn'}: {mb:.0f} MB, {figures}", end=""
            )


def case(*arguments: object) -> tuple[str, float]:
    return measured([sys.executable, __file__, "--case", *map(str, arguments)])


def plot(path: Path) -> None:
    from rrlearn.study.report import drawing

    drawing.use_style()
    figure, panels = drawing.WIDE.canvas(2.8, len(USUAL))
    for panel, axis in zip(panels, USUAL, strict=True):
        sizes = [USUAL[axis] * factor for factor in FACTORS]
        for learner, marker in zip(LEARNERS, "os", strict=True):
            runs = [case("fit", learner, 1, *(USUAL | {axis: x}).values()) for x in sizes]
            panel.loglog(
                sizes, [float(seconds) for seconds, _ in runs], marker=marker, label=learner
            )
            print(
                learner,
                axis,
                *(
                    f"{n}: {float(s)} s, {mb:.0f} MB;"
                    for n, (s, mb) in zip(sizes, runs, strict=True)
                ),
            )
        panel.set_xticks(sizes, [f"{size:,}" for size in sizes])
        panel.set_xticks([], minor=True)
        panel.set_xlabel(axis)
        panel.sharey(panels[0])
    drawing.plain_log_ticks(panels[0].yaxis)
    panels[0].set_ylabel("seconds to fit")
    panels[0].legend()
    path.write_bytes(drawing.save(figure, "svg"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mirror", default="", help="a copy of the UCI tree")
    parser.add_argument("--plot", type=Path, default="docs/scaling.svg")
    parser.add_argument("--case", nargs="+", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.case:
        cases = {
            case.__name__: case
            for case in (fit, covertype, job, binned, letter, many, many_classes)
        }
        return cases[arguments.case[0]](*arguments.case[1:])
    plot(arguments.plot)
    many_classes()
    for words in (["letter", arguments.mirror], ["covertype"], ["binned"]):
        print(case(*words)[0], end="", flush=True)
    for size in ((30_000, 50, 300), (1_000_000, 50, 10)):
        seconds, mb = case("fit", "RIPPER", 2, *size)
        print(
            f"rows, columns, classes {size}, two threads: {float(seconds)} s, {mb:.0f} MB",
            flush=True,
        )
    return None


if __name__ == "__main__":
    main()
