"""RIPPER (Cohen 1995): rules for the positive class; what they leave is negative."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rrlearn.learners.base import Cost, Problems
from rrlearn.learners.binning import BinnedLearner, Bins
from rrlearn.learners.rules.description_length import count_conditions, exception_bits, rule_bits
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
from rrlearn.learners.tally import tally
from rrlearn.support.errors import require
from rrlearn.support.jit import compiled
from rrlearn.support.unkeyed import Label, estimate

MAX_SURPLUS_BITS = 64
MIN_MARGIN = 1e-6  # keeps a rule's margin on its own side, however poor its coverage


@dataclass(frozen=True)
class Ripper(BinnedLearner):
    optimizations: int = 2

    label = Label("RIPPER")
    multiclass = False

    def __post_init__(self) -> None:
        require("optimizations", self.optimizations, at_least=0, whole=True)

    def fit(self, bins: Bins, problems: Problems) -> RuleSets:
        work = make_workspace(bins, problems)
        conditions, start = _fit_all(work, *problems[:3], int(self.optimizations))
        return RuleSets(conditions, start, additive=False, abstains=True)

    @estimate
    def fit_cost(self, rows: float, columns: int, classes: int) -> Cost:
        return Cost(seconds=2e-5 + 3e-8 * rows * columns, mem_mb=2e-4)


class _Theory(NamedTuple):
    """A rule set under construction, with what it covers."""

    entries: np.ndarray
    rules: list[np.ndarray]
    places: list[np.ndarray]  # for each rule, the entries that it covers
    hits: np.ndarray  # for each entry, the rules that cover it
    totals: np.ndarray  # negative and positive weight
    covered: np.ndarray  # the part of both that some rule covers
    n_conditions: int


@compiled
def _fit_all(
    work: Workspace, entries: np.ndarray, start: np.ndarray, seeds: np.ndarray, passes: int
) -> tuple[np.ndarray, np.ndarray]:
    stored, ends = np.empty(64, CONDITION), np.zeros(len(start), np.int64)
    for problem in range(len(seeds)):
        work.random[0] = seeds[problem]
        own = entries[start[problem] : start[problem + 1]]
        tally(work.bins, own, work.slots, np.int64(1), work.cells)
        totals = np.zeros(2)
        totals[0], totals[1] = class_weights(own)
        theory = _Theory(
            own,
            [work.rule for _ in range(0)],
            [work.places for _ in range(0)],
            np.zeros(len(own), np.int32),
            totals,
            np.zeros(2),
            count_conditions(work.bins, work.cells),
        )
        for done in range(passes + 1):
            if done:
                _optimize(work, theory)
            _add_rules(work, theory)
            _delete_rules(theory)
        stored, ends[problem + 1] = _store(work, theory, stored, ends[problem])
    return stored[: ends[-1]].copy(), ends


@compiled
def _cover(theory: _Theory, places: np.ndarray, adding: bool) -> None:
    """Count a rule's entries in or out."""
    entries, hits, covered = theory.entries, theory.hits, theory.covered
    step, alone = (1, 0) if adding else (-1, 1)
    for place in places:
        covered[entries[place].label] += step * entries[place].weight * (hits[place] == alone)
        hits[place] += step


@compiled
def _bits_with(theory: _Theory, rule: np.ndarray, places: np.ndarray) -> float:
    """The bits of this rule and of the exceptions, were it added to the set."""
    covered = theory.covered.copy()
    for place in places:
        entry = theory.entries[place]
        covered[entry.label] += entry.weight * (theory.hits[place] == 0)
    return rule_bits(len(rule), theory.n_conditions) + exception_bits(theory.totals, covered)


@compiled
def _add_rules(work: Workspace, theory: _Theory) -> None:
    entries, hits, covered = theory.entries, theory.hits, theory.covered
    added_bits, lowest = 0.0, exception_bits(theory.totals, covered)
    while theory.totals[1] - covered[1] > TINY:
        grow, prune = split(work, entries, hits, hits)
        rule = _learn_rule(work, grow, prune, work.rule[:0], np.bool_(False))
        places = coverage(work, entries, rule)
        bits = added_bits + _bits_with(theory, rule, places)
        lead = 0.0  # of the newly covered positives over the newly covered negatives
        for place in places:
            lead += entries[place].weight * (2.0 * entries[place].label - 1) * (hits[place] == 0)
        if bits > lowest + MAX_SURPLUS_BITS or lead < TINY:
            return
        _cover(theory, places, np.bool_(True))
        theory.rules.append(rule)
        theory.places.append(places)
        added_bits += rule_bits(len(rule), theory.n_conditions)
        lowest = min(lowest, bits)


@compiled
def _delete_rules(theory: _Theory) -> None:
    for index in range(len(theory.rules) - 1, -1, -1):
        rule, places = theory.rules[index], theory.places[index]
        _cover(theory, places, np.bool_(False))
        if exception_bits(theory.totals, theory.covered) <= _bits_with(theory, rule, places) + TINY:
            # Not pop(index): in numba that frees the last array of the list twice.
            for later in range(index + 1, len(theory.rules)):
                theory.rules[later - 1] = theory.rules[later]
                theory.places[later - 1] = theory.places[later]
            theory.rules.pop()
            theory.places.pop()
        else:
            _cover(theory, places, np.bool_(True))


@compiled
def _optimize(work: Workspace, theory: _Theory) -> None:
    """Offer each rule a revision and a replacement, and keep the shortest description."""
    earlier = np.zeros(len(theory.entries), np.int32)
    for index in range(len(theory.rules)):
        original = theory.rules[index]
        _cover(theory, theory.places[index], np.bool_(False))
        lowest = _bits_with(theory, original, theory.places[index])
        grow, prune = split(work, theory.entries, earlier, theory.hits)
        for stem in (original, original[:0]):
            rule = _learn_rule(work, grow, prune, stem, np.bool_(True))
            places = coverage(work, theory.entries, rule)
            bits = _bits_with(theory, rule, places)
            if bits < lowest - TINY:
                lowest, theory.rules[index], theory.places[index] = bits, rule, places
        _cover(theory, theory.places[index], np.bool_(True))
        for place in theory.places[index]:
            earlier[place] = 1


@compiled
def _learn_rule(
    work: Workspace, grow: np.ndarray, prune: np.ndarray, stem: np.ndarray, for_accuracy: bool
) -> np.ndarray:
    """Grow a rule, and keep the prefix with the best accuracy or precision on the prune set."""
    rule = grow_rule(work, grow, stem, np.bool_(True))
    if len(prune) == 0:
        return rule
    negative, positive = class_weights(prune)
    best, length = -np.inf if for_accuracy else positive / (positive + negative), len(rule)
    for line in range(len(rule)):
        prune = narrow(work, prune, rule[line])
        negative, positive = class_weights(prune)
        worth = positive - negative if for_accuracy else (positive + 1) / (positive + negative + 2)
        if worth > best + TINY:
            best, length = worth, line + 1
    return rule[:length]


@compiled
def _store(
    work: Workspace, theory: _Theory, stored: np.ndarray, used: int
) -> tuple[np.ndarray, int]:
    """Store the surest rule first, with Laplace's estimate as each rule's confidence."""
    n_rules = len(theory.rules)
    covers, margins = np.zeros((n_rules + 1, 2)), np.zeros(n_rules + 1)
    for index in range(n_rules):
        for place in theory.places[index]:
            covers[index, theory.entries[place].label] += theory.entries[place].weight
    for label in range(2):
        covers[n_rules, label] = max(theory.totals[label] - theory.covered[label], 0.0)
    for index in range(n_rules + 1):
        negative, positive = covers[index, 0], covers[index, 1]
        margins[index] = (positive - negative) / (positive + negative + 2)
    for _ in range(n_rules):
        best = 0
        for index in range(n_rules):
            best = index if margins[index] > margins[best] else best
        margin, margins[best] = max(margins[best], MIN_MARGIN), -np.inf
        rule = theory.rules[best]
        stored, used = append_rule(stored, used, work.bins, rule, margin, covers[best])
    margin = min(margins[n_rules], -MIN_MARGIN)
    return append_rule(stored, used, work.bins, work.rule[:0], margin, covers[n_rules])
