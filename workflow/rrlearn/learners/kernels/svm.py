"""The support vector machine: scikit-learn's for two classes, Crammer and Singer's for more."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from rrlearn.learners.base import POSITIVE, Cost, Models, Problems, pair_numbers, score_width
from rrlearn.learners.kernels.crammer_singer import crammer_singer
from rrlearn.learners.kernels.gram import (
    Expansion,
    Kernel,
    KernelExpansions,
    KernelLearner,
    KernelTrainer,
)
from rrlearn.support.errors import require
from rrlearn.support.unkeyed import Label, estimate


@dataclass(frozen=True, kw_only=True)
class SVM(KernelLearner):
    """A soft-margin SVM, in which a margin violation costs `C`."""

    C: float = 1.0

    label = Label("SVM")

    def __post_init__(self) -> None:
        super().__post_init__()
        require("C", self.C, above=0)

    def trainer(self, kernel: Kernel, gram: np.ndarray) -> KernelTrainer:
        return _Trainer(self, kernel, gram)

    @estimate
    def fit_cost(self, rows: float, columns: int, classes: int) -> Cost:
        return Cost(seconds=score_width(classes) * (2e-4 + 1e-8 * rows**2), mem_mb=1e-5 * rows)


class _Trainer(KernelTrainer):
    def fit(self, problems: Problems) -> Models:
        if problems.n_classes > 2:
            return self._fit_single_machines(problems)
        outputs = []
        bias = np.empty((len(problems.seeds), 1))
        rows = np.empty(0)  # those of `gram`, which the next problem may share
        gram = self.view
        for index, entries in enumerate(problems.each()):
            if np.ptp(entries["label"]) == 0:  # one class: a constant model
                outputs.append(Expansion(entries["row"][:0], np.empty(0)))
                bias[index] = 1.0 if entries["label"][0] == POSITIVE else -1.0
                continue
            if not np.array_equal(rows, entries["row"]):
                rows = entries["row"]
                gram = self.gram(rows)
            machine = self._libsvm(gram, entries)
            outputs.append(Expansion(rows[machine.support_], machine.dual_coef_[0]))
            bias[index] = machine.intercept_
        return self.expansions(outputs, bias, "hinge")

    def fit_all_pairs(self, entries: np.ndarray, n_classes: int) -> Models | None:
        """libsvm fits all pairs in one call, at a fraction of the overhead of one call each."""
        if n_classes == 2:
            return None
        machine = self._libsvm(self.gram(entries["row"]), entries)
        support = entries[machine.support_]
        # A support vector has a weight for each other class, in the order of the classes.
        slot, vector = np.nonzero(machine.dual_coef_)
        own_class = support["label"][vector]
        other_class = np.where(slot < own_class, slot, slot + 1)
        pairs = pair_numbers(n_classes)[own_class, other_class]
        # In libsvm the first class of a pair is positive, and here the second.
        weights = sparse.csr_array(
            (-machine.dual_coef_[slot, vector], (pairs, support["row"][vector])),
            shape=(len(machine.intercept_), len(self.view)),
        )
        return KernelExpansions(self.kernel, weights, -machine.intercept_[:, None], "hinge")

    def _libsvm(self, gram: np.ndarray, entries: np.ndarray) -> Any:
        from sklearn import config_context  # late, to keep planning quick
        from sklearn.svm import SVC

        machine = SVC(kernel="precomputed", C=self.learner.C, random_state=0)
        with config_context(assume_finite=True, skip_parameter_validation=True):
            return machine.fit(gram, entries["label"], sample_weight=entries["weight"].copy())

    def _fit_single_machines(self, problems: Problems) -> Models:
        outputs = []
        bias = []
        for entries, seed in zip(problems.each(), problems.seeds, strict=True):
            gram = self.gram(entries["row"])
            labels = entries["label"].astype(np.int64)
            costs = self.learner.C * entries["weight"]
            weights = crammer_singer(gram, labels, costs, problems.n_classes, np.array([seed]))
            for class_weights in weights:
                support = class_weights != 0
                outputs.append(Expansion(entries["row"][support], class_weights[support]))
            bias.append(weights.sum(axis=1))  # from the 1 that is added to the kernel
        return self.expansions(outputs, np.array(bias), "hinge")
