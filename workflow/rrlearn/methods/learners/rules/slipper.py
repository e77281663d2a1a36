"""SLIPPER (Cohen and Singer 1999): boosted rules whose confidences add up."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset, inner_folds
from rrlearn.data.splitters import Unit
from rrlearn.methods.learners.base import ENTRY, NEGATIVE, POSITIVE, Cost, Problems, Width
from rrlearn.methods.learners.binning import BinnedLearner, BinnedTrainer, Bins
from rrlearn.methods.learners.rules.grow import (
    TINY,
    Workspace,
    apply_condition,
    class_weights,
    covered_indices,
    grow_rule,
    make_workspace,
    split_grow_prune,
)
from rrlearn.methods.learners.rules.model import CONDITION, HIGH, LOW, RuleSets, append_rule
from rrlearn.support.errors import require
from rrlearn.support.jit import INITIAL_ROOM, compiled, random_below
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

    def bin(self, data: Dataset, previous: Any = None) -> BinnedTrainer:
        """Bin the fold. If its rows have groups or times, the inner folds will respect them."""
        trainer = super().bin(data, previous)
        if data.splitter.unit is Unit.ROW:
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
    def fit_cost(self, rows: float, width: Width, classes: int) -> Cost:
        return Cost(seconds=2e-3 + 2e-6 * rows * width.columns, mem_mb=0.02)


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


class _WeakRule(NamedTuple):
    """What one round of boosting adds."""

    rule: np.ndarray
    confidence: float


@compiled
def _fit_all(
    work: Workspace,
    entries: np.ndarray,
    start: np.ndarray,
    seeds: np.ndarray,
    roles: np.ndarray,
    max_rounds: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Fit each problem, and return the `conditions` and the `start` of `RuleSets`."""
    stored = np.empty(INITIAL_ROOM, CONDITION)
    bounds = np.zeros(len(start), np.int64)
    for problem in range(len(seeds)):
        work.random[0] = seeds[problem]
        problem_entries = entries[start[problem] : start[problem + 1]]
        if len(roles):
            own_roles = roles[start[problem] : start[problem + 1]]
        else:
            own_roles = _stratified_roles(work, problem_entries)
        rounds = _choose_rounds(work, problem_entries, own_roles, max_rounds)

        reweighted = problem_entries.copy()
        rules = [work.rule[:0]]  # the default rule
        confidences = np.zeros(rounds + 1)
        for _ in range(rounds):
            rule, confidence = _boost_once(work, reweighted)
            number = 0
            while number < len(rules) and not _same_rule(rules[number], rule):
                number += 1
            if number == len(rules):
                rules.append(rule)
            confidences[number] += confidence  # a rule that is learnt again is stored once

        used = bounds[problem]
        for step in range(1, len(rules) + 1):
            number = step % len(rules)  # the default rule is stored last
            rule = rules[number]
            covered = _covered_weights(
                problem_entries, covered_indices(work, problem_entries, rule)
            )
            stored, used = append_rule(stored, used, work.bins, rule, confidences[number], covered)
        bounds[problem + 1] = used
    return stored[: bounds[-1]].copy(), bounds


@compiled
def _choose_rounds(work: Workspace, entries: np.ndarray, roles: np.ndarray, max_rounds: int) -> int:
    """Return the fewest rounds with the lowest error in the inner cross-validation."""
    trains = [_with_role(entries, roles[:, fold], np.int8(TRAIN)) for fold in range(INNER_FOLDS)]
    tests = [_with_role(entries, roles[:, fold], np.int8(TEST)) for fold in range(INNER_FOLDS)]
    if sum([len(test) for test in tests]) == 0:  # one group or one instant: nothing is held out
        return max_rounds
    sums = np.zeros((INNER_FOLDS, len(entries)))  # of the confidences, for each held-out entry
    best_rounds = 1
    fewest_errors = np.inf
    for rounds in range(1, max_rounds + 1):
        errors = 0.0
        for fold in range(INNER_FOLDS):
            test = tests[fold]
            if len(trains[fold]) == 0:
                continue
            rule, confidence = _boost_once(work, trains[fold])
            for index in covered_indices(work, test, rule):
                sums[fold, index] += confidence
            for index in range(len(test)):
                wrong = (sums[fold, index] > 0) != test[index].label
                errors += test[index].weight * wrong  # avoids a branch
        if errors < fewest_errors - TINY:
            best_rounds = rounds
            fewest_errors = errors
        if errors == 0:
            break
    return best_rounds


@compiled
def _boost_once(work: Workspace, entries: np.ndarray) -> _WeakRule:
    """Learn one rule, or take the default rule, and reweight the entries in place."""
    none_left_out = np.zeros(len(entries), np.int32)
    grow, prune = split_grow_prune(work, entries, none_left_out, none_left_out)
    rule = grow_rule(work, grow, work.rule[:0], foil=np.bool_(False))
    rule = _prune(work, grow, prune, rule)
    indices = covered_indices(work, entries, rule)
    covered = _covered_weights(entries, indices)
    negative, positive = class_weights(entries)
    total = negative + positive
    rule_gain = np.sqrt(covered[POSITIVE]) - np.sqrt(covered[NEGATIVE])
    default_gain = abs(np.sqrt(positive) - np.sqrt(negative))
    if rule_gain > default_gain:
        negative = covered[NEGATIVE]
        positive = covered[POSITIVE]
    else:
        rule = rule[:0]
        indices = covered_indices(work, entries, rule)
    factor = np.sqrt((positive + SMOOTHING) / (negative + SMOOTHING))  # e to the confidence
    for index in indices:
        entries[index].weight *= 1 / factor if entries[index].label else factor
    new_total = total + negative * (factor - 1) + positive * (1 / factor - 1)
    for entry in entries:
        entry.weight *= total / new_total
    return _WeakRule(rule, np.log(factor))


@compiled
def _prune(work: Workspace, grow: np.ndarray, prune: np.ndarray, rule: np.ndarray) -> np.ndarray:
    """Return the prefix whose confidence on the grow set gives the lowest loss on the prune set."""
    factors = np.empty(len(rule))
    for line in range(len(rule)):
        grow = apply_condition(work, grow, rule[line])
        negative, positive = class_weights(grow)
        factors[line] = np.sqrt((positive + SMOOTHING) / (negative + SMOOTHING))
    lowest_loss = np.inf
    best_length = 0
    for line in range(len(rule)):
        prune = apply_condition(work, prune, rule[line])
        negative, positive = class_weights(prune)
        loss = positive * (1 / factors[line] - 1) + negative * (factors[line] - 1)
        if loss < lowest_loss - TINY:
            lowest_loss = loss
            best_length = line + 1
    return rule[:best_length]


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
        for shuffled in order:
            if entries[shuffled].label == label:
                roles[shuffled, dealt % INNER_FOLDS] = TEST
                dealt += 1
    return roles


@compiled
def _with_role(entries: np.ndarray, roles: np.ndarray, role: int) -> np.ndarray:
    picked = np.empty(len(entries), ENTRY)
    count = 0
    for index in range(len(entries)):
        if roles[index] == role:
            picked[count] = entries[index]
            count += 1
    return picked[:count]


@compiled
def _covered_weights(entries: np.ndarray, indices: np.ndarray) -> np.ndarray:
    covered = np.zeros(2)
    for index in indices:
        covered[entries[index].label] += entries[index].weight
    return covered


@compiled
def _same_rule(rule: np.ndarray, other: np.ndarray) -> bool:
    if len(rule) != len(other):
        return False
    for line in range(len(rule)):  # no two columns share a bin
        if rule[line, LOW] != other[line, LOW] or rule[line, HIGH] != other[line, HIGH]:
            return False
    return True
