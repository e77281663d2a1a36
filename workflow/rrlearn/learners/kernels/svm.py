"""The support vector machine: scikit-learn's for two classes, Crammer and Singer's for more."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from rrlearn.learners.base import Cost, Models, Problems, score_width
from rrlearn.learners.kernels.crammer_singer import crammer_singer
from rrlearn.learners.kernels.gram import Kernel, KernelExpansions, KernelLearner, KernelTrainer
from rrlearn.support.errors import require
from rrlearn.support.unkeyed import Label, estimate


@dataclass(frozen=True, kw_only=True)
class SVM(KernelLearner):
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
        outputs, bias = [], np.empty((len(problems.seeds), 1))
        rows, gram = np.empty(0), self.view
        for index, entries in enumerate(problems.each()):
            if np.ptp(entries["label"]) == 0:
                outputs.append((entries["row"][:0], np.empty(0)))
                bias[index] = 2.0 * entries["label"][0] - 1
                continue
            if not np.array_equal(rows, entries["row"]):
                rows, gram = entries["row"], self.gram(entries["row"])
            machine = self._libsvm(gram, entries)
            outputs.append((rows[machine.support_], machine.dual_coef_[0]))
            bias[index] = machine.intercept_
        return self.expansions(outputs, bias, "hinge")

    def fit_all_pairs(self, entries: np.ndarray, n_classes: int) -> Models | None:
        """libsvm fits all pairs in one call, at a fraction of the overhead of one call each."""
        if n_classes == 2:
            return None
        machine = self._libsvm(self.gram(entries["row"]), entries)
        support = entries[machine.support_]
        pair_of = np.zeros((n_classes, n_classes), np.int64)
        pair_of[np.triu_indices(n_classes, 1)] = np.arange(len(machine.intercept_))
        # A support vector has a weight for each other class, in the order of the classes.
        slot, vector = np.nonzero(machine.dual_coef_)
        own = support["label"][vector]
        pairs = (pair_of + pair_of.T)[own, slot + (slot >= own)]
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
        outputs, bias = [], []
        for entries, seed in zip(problems.each(), problems.seeds, strict=True):
            gram, costs = self.gram(entries["row"]), self.learner.C * entries["weight"]
            labels = entries["label"].astype(np.int64)
            weights = crammer_singer(gram, labels, costs, problems.n_classes, np.array([seed]))
            outputs += [(entries["row"][own != 0], own[own != 0]) for own in weights]
            bias.append(weights.sum(axis=1))
        return self.expansions(outputs, np.array(bias), "hinge")
