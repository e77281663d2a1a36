"""Bagging as Fürnkranz does it: inside a round robin, and around any other binarization."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rrlearn.data.table import Table
from rrlearn.methods.ensembles.method import Ensemble, Method
from rrlearn.methods.learners.base import ENTRY, Learner, Models, Problems, Trainer, problem_seeds
from rrlearn.methods.multiclass.base import (
    Binarization,
    Classifier,
    Combiner,
    Decision,
    Task,
    Workload,
)
from rrlearn.methods.multiclass.coded import Coded
from rrlearn.support.errors import require
from rrlearn.support.jit import compiled, random_below
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label, estimate

BAGS = 10


def bag(method: Method, size: int = BAGS) -> Method:
    """Fit `size` bootstrap samples: of each pair in a round robin, or else of all rows."""
    require("size", size, at_least=1, whole=True)
    inner = method.binarization
    if isinstance(inner, Coded) and inner.pairwise:
        pooled = replace(inner, flips=inner.flips * size)
        return method._replace(binarization=pooled, wrappers=(*method.wrappers, _Resampler))
    return method._replace(binarization=_Bagged(inner, size))


class _Resampler(Trainer):
    """Fits each problem on a bootstrap sample of its own rows."""

    def __init__(self, trainer: Trainer) -> None:
        self.trainer = trainer
        self.view = trainer.view

    def fit(self, problems: Problems) -> Models:
        return self.trainer.fit(_bootstrap(problems))


@dataclass(frozen=True)
class _Bagged(Binarization):
    """Fits a whole binarization on each bootstrap sample."""

    inner: Binarization
    n_bags: int

    def check(self, learner: Learner, n_classes: int) -> None:
        self.inner.check(learner, n_classes)

    def gives_probabilities(self, models: list[Models]) -> bool:
        return False  # but shares of the members' vote

    @estimate
    def workload(self, n_classes: int) -> Workload:
        one_bag = self.inner.workload(n_classes)
        return one_bag._replace(models=one_bag.models * self.n_bags)

    def fit(self, task: Task) -> Combiner:
        def fit_one(seed: int) -> Classifier:
            sample = _bootstrap(Problems.single(task.entries, seed)).entries
            return Classifier.fit(self.inner, task._replace(entries=sample, seed=seed, n_jobs=1))

        members = task.map(fit_one, problem_seeds(task.seed, self.n_bags).tolist())
        return Committee(members, task.n_classes)


@stored("committee")
@dataclass(frozen=True)
class Committee(Combiner):
    """Classifiers with one vote each."""

    members: list[Classifier]
    n_classes: int

    def parts(self) -> list[Models]:
        return [part for member in self.members for part in member.parts()]

    def decide(self, table: Table, view: Any, rows: np.ndarray) -> Decision:
        votes = np.zeros((len(rows), self.n_classes))
        evaluations = 0
        for member in self.members:
            prediction = member.predict_view(table, view, rows)
            votes[np.arange(len(rows)), prediction.labels] += 1
            evaluations += prediction.evaluations
        return Decision(votes, evaluations)


def _bootstrap(problems: Problems) -> Problems:
    seeds = problems.seeds.copy()  # advanced by the draws, so that the learner gets fresh ones
    return problems._replace(entries=_draw(problems.entries, problems.start, seeds), seeds=seeds)


@compiled
def _draw(entries: np.ndarray, start: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    drawn = np.empty(len(entries), ENTRY)
    for problem in range(len(seeds)):
        begin = start[problem]
        end = start[problem + 1]
        random = seeds[problem : problem + 1]
        for at in range(begin, end):
            drawn[at] = entries[begin + random_below(random, end - begin)]
    return drawn


def describe_bagging(size: int = BAGS) -> str:
    """Describe bagging for a paper's section on methods."""
    return f"bagging drew {size} samples, of each pair's rows in a round robin"


BAGGING = Ensemble(bag, Label("bagged"), describe_bagging)
