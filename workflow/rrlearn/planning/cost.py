"""Rough costs of training. They size jobs and choose default methods, and change no result."""

from math import log2, prod
from typing import NamedTuple

from rrlearn.planning.methods import Planned
from rrlearn.planning.sources import Source


class Rate(NamedTuple):
    """Seconds for one binary fit."""

    fixed: float
    per_cell: float = 0.0  # rows × columns
    per_pair: float = 0.0  # rows × rows
    per_class: bool = False  # whether a native fit costs a binary one for each class


RATES = {
    "ripper": Rate(2e-5, 3e-8),
    "slipper": Rate(2e-3, 2e-6),
    "c45": Rate(1e-5, 3e-8),
    "xgboost": Rate(2e-2, 6e-7, per_class=True),
    "random_forest": Rate(0.12, 2e-6),
    "logistic": Rate(3e-3, 5e-8, per_class=True),
    "linear_svm": Rate(1e-3, 1e-7, per_class=True),
    "majority": Rate(1e-3),
    "svm": Rate(2e-4, per_pair=1e-8, per_class=True),
    "rlsc": Rate(1e-4, per_pair=1e-8),
}
UNKNOWN = Rate(1e-2, 1e-6)
LINE_SEARCH_TRIES = 8  # for each parameter


class Cost(NamedTuple):
    """Of one fold."""

    seconds: float
    mem_mb: float
    models: int


def estimate(planned: Planned, source: Source) -> Cost:
    method, rate = planned.method, RATES.get(planned.base, UNKNOWN)
    models, share = method.binarization.count(source.classes)
    models *= method.rounds
    width = 1.0
    if ".native." in planned.name:
        width = source.classes if rate.per_class else 1 + log2(source.classes)

    def seconds(n_rows: float) -> float:
        rows = n_rows * share
        one = rate.fixed + rate.per_cell * rows * source.columns + rate.per_pair * rows**2
        return models * width * one + rate.per_pair * n_rows**2

    total, fits = seconds(source.train_rows), 1
    if tuning := planned.recipe["tuning"]:
        sizes = [len(values) for _, values in tuning["search"]]
        walked = sum(min(size, LINE_SEARCH_TRIES) for size in sizes)
        folds = tuning["folds"] if isinstance(tuning["folds"], int) else 1
        tries = folds * (prod(sizes) if tuning["strategy"] == "grid" else walked)
        rows = min(tuning["rows"] or source.train_rows, source.train_rows)
        total, fits = total + tries * seconds(rows * (1 - 1 / folds or 1)), 1 + tries
    mem_mb = source.mem_mb + method.learner.working_mb(source.train_rows) + models * rate.fixed * 10
    return Cost(total, mem_mb, models * fits)
