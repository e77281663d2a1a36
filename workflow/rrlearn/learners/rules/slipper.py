"""SLIPPER (Cohen and Singer 1999): boosted rules whose confidences add up."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import inner_folds
from rrlearn.learners.base import ENTRY, Cost, Problems
from rrlearn.learners.binning import BinnedLearner, BinnedTrainer, Bins
from rrlearn.learners.rules.grow import (
    TINY,
    Workspace,
    class_weights,
    coverage,
    grow_rule,
    make_workspace,
    narrow,
    split,
)
from rrlearn.learners.rules.model import CONDITION, RuleSets, append_rule
from rrlearn.support.errors import require
from rrlearn.support.jit import compiled, random_below
from rrlearn.support.unkeyed import Label, estimate

INNER_FOLDS = 5
UNUSED, TRAIN, TEST = range(3)  # the roles of a row in an inner fold
SMOOTHING = 0.5  # half a row: the weights keep the sum that they start with


@dataclass(frozen=True)
class Slipper(BinnedLearner):
    """Boosted rules, with up to `max_rounds` rounds chosen by an inner cross-validation."""

    max_rounds: int = 100

    label = Label("SLIPPER")
    multiclass = False
    boosts = True

    def __post_init__(self) -> None:
        require("max_rounds", self.max_rounds, at_least=1, whole=True)

    def prepare(self, data: Dataset, previous: Any = None) -> BinnedTrainer:
        trainer = super().prepare(data, previous)
        if data.groups is None and data.times is None:
            return trainer
        return _DependentRowsTrainer(self, trainer.bins, trainer.view, data)

    def fit(self, bins: Bins, problems: Problems, roles: np.ndarray | None = None) -> RuleSets:
        """Fit each problem. Without `roles`, its inner folds are stratified by class.

        `roles` has shape (entries, INNER_FOLDS), and holds TRAIN, TEST or UNUSED.
        """
        if roles is None:
            roles = np.empty((0, INNER_FOLDS), np.int8)
        work = make_workspace(bins, problems)
        conditions, start = _fit_all(
            work, problems.entries, problems.start, problems.seeds, roles, int(self.max_rounds)
        )
        return RuleSets(conditions, start, additive=True, abstains=False)

    @estimate
    def fit_cost(self, rows: float, columns: int, classes: int) -> Cost:
        return Cost(seconds=2e-3 + 2e-6 * rows * columns, mem_mb=0.02)


@dataclass
class _DependentRowsTrainer(BinnedTrainer):
    """Gives each problem inner folds that keep groups together, or that follow time."""

    learner: Slipper
    data: Dataset

    def fit(self, problems: Problems) -> RuleSets:
        roles = map(self._roles, problems.each(), problems.seeds)
        return self.learner.fit(self.bins, problems, np.vstack(list(roles)))

    def _roles(self, entries: np.ndarray, seed: int) -> np.ndarray:
        roles = np.full((len(entries), INNER_FOLDS), UNUSED, np.int8)
        for fold in inner_folds(self.data, entries["row"], INNER_FOLDS, seed):
            roles[fold.train, fold.number] = TRAIN
            roles[fold.test, fold.number] = TEST
        return roles


@compiled
def _fit_all(
    work: Workspace,
    entries: np.ndarray,
    start: np.ndarray,
    seeds: np.ndarray,
    roles: np.ndarray,
    max_rounds: int,
) -> tuple[np.ndarray, np.ndarray]:
    stored, ends = np.empty(64, CONDITION), np.zeros(len(start), np.int64)
    for problem in range(len(seeds)):
        work.random[0] = seeds[problem]
        own = entries[start[problem] : start[problem + 1]]
        if len(roles):
            own_roles = roles[start[problem] : start[problem + 1]]
        else:
            own_roles = _stratified_roles(work, own)
        rounds = _choose_rounds(work, own, own_roles, max_rounds)
        boosted, used = own.copy(), ends[problem]
        rules, confidences = [work.rule[:0]], np.zeros(rounds + 1)  # the default rule is first
        for _ in range(rounds):
            rule, confidence = _boost_once(work, boosted)
            index = 0
            while index < len(rules) and not _same(rules[index], rule):
                index += 1
            if index == len(rules):
                rules.append(rule)
            confidences[index] += confidence
        for step in range(1, len(rules) + 1):
            index = step % len(rules)
            covers = _covered_weights(own, coverage(work, own, rules[index]))
            rule, confidence = rules[index], confidences[index]
            stored, used = append_rule(stored, used, work.bins, rule, confidence, covers)
        ends[problem + 1] = used
    return stored[: ends[-1]].copy(), ends


@compiled
def _choose_rounds(work: Workspace, entries: np.ndarray, roles: np.ndarray, max_rounds: int) -> int:
    """The fewest rounds with the lowest error in the inner cross-validation."""
    trains = [_with_role(entries, roles[:, fold], np.int8(TRAIN)) for fold in range(INNER_FOLDS)]
    tests = [_with_role(entries, roles[:, fold], np.int8(TEST)) for fold in range(INNER_FOLDS)]
    if sum([len(test) for test in tests]) == 0:  # one group or one instant: nothing is held out
        return max_rounds
    sums = np.zeros((INNER_FOLDS, len(entries)))
    best, lowest = 1, np.inf
    for rounds in range(1, max_rounds + 1):
        errors = 0.0
        for fold in range(INNER_FOLDS):
            test = tests[fold]
            if len(trains[fold]) == 0:
                continue
            rule, confidence = _boost_once(work, trains[fold])
            for place in coverage(work, test, rule):
                sums[fold, place] += confidence
            for place in range(len(test)):
                errors += test[place].weight * ((sums[fold, place] > 0) != test[place].label)
        if errors < lowest - TINY:
            best, lowest = rounds, errors
        if errors == 0:
            break
    return best


@compiled
def _boost_once(work: Workspace, entries: np.ndarray) -> tuple[np.ndarray, float]:
    """Learn one rule, or take the default rule, and reweight the entries in place."""
    nothing_taken = np.zeros(len(entries), np.int32)
    grow, prune = split(work, entries, nothing_taken, nothing_taken)
    rule = _prune(work, grow, prune, grow_rule(work, grow, work.rule[:0], np.bool_(False)))
    places = coverage(work, entries, rule)
    covers = _covered_weights(entries, places)
    negative, positive = class_weights(entries)
    total = negative + positive
    if np.sqrt(covers[1]) - np.sqrt(covers[0]) > abs(np.sqrt(positive) - np.sqrt(negative)):
        negative, positive = covers[0], covers[1]
    else:
        rule = rule[:0]
        places = coverage(work, entries, rule)
    factor = np.sqrt((positive + SMOOTHING) / (negative + SMOOTHING))
    for place in places:
        entries[place].weight *= 1 / factor if entries[place].label else factor
    scale = total / (total + negative * (factor - 1) + positive * (1 / factor - 1))
    for entry in entries:
        entry.weight *= scale
    return rule, np.log(factor)


@compiled
def _prune(work: Workspace, grow: np.ndarray, prune: np.ndarray, rule: np.ndarray) -> np.ndarray:
    """The prefix whose confidence on the grow set gives the lowest loss on the prune set."""
    factors = np.empty(len(rule))
    for line in range(len(rule)):
        grow = narrow(work, grow, rule[line])
        negative, positive = class_weights(grow)
        factors[line] = np.sqrt((positive + SMOOTHING) / (negative + SMOOTHING))
    lowest, length = np.inf, 0
    for line in range(len(rule)):
        prune = narrow(work, prune, rule[line])
        negative, positive = class_weights(prune)
        loss = positive * (1 / factors[line] - 1) + negative * (factors[line] - 1)
        if loss < lowest - TINY:
            lowest, length = loss, line + 1
    return rule[:length]


@compiled
def _stratified_roles(work: Workspace, entries: np.ndarray) -> np.ndarray:
    """Shuffle the entries, and deal each class out to the inner folds like cards."""
    order = np.empty(len(entries), np.int64)
    for index in range(len(entries)):
        other = random_below(work.random, index + 1)
        order[index] = order[other]
        order[other] = index
    roles = np.full((len(entries), INNER_FOLDS), TRAIN, np.int8)
    dealt = 0
    for label in range(2):
        for place in order:
            if entries[place].label == label:
                roles[place, dealt % INNER_FOLDS] = TEST
                dealt += 1
    return roles


@compiled
def _with_role(entries: np.ndarray, roles: np.ndarray, role: int) -> np.ndarray:
    picked = np.empty(len(entries), ENTRY)
    count = 0
    for place in range(len(entries)):
        if roles[place] == role:
            picked[count] = entries[place]
            count += 1
    return picked[:count]


@compiled
def _covered_weights(entries: np.ndarray, places: np.ndarray) -> np.ndarray:
    covers = np.zeros(2)
    for place in places:
        covers[entries[place].label] += entries[place].weight
    return covers


@compiled
def _same(rule: np.ndarray, other: np.ndarray) -> bool:
    same = len(rule) == len(other)
    for line in range(len(rule) if same else 0):
        same &= rule[line, 1] == other[line, 1] and rule[line, 2] == other[line, 2]
    return same
