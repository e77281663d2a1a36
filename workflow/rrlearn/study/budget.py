"""How a table's budget is spent: on which methods, on how many rows, and whether they race.

It goes by estimates and never by a clock, so that the same command always makes the same choice.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from rrlearn.study.cost import (
    JOB_SECONDS,
    START_SECONDS,
    analysis_seconds,
    decoding_seconds,
    fold_cost,
    refit_seconds,
)
from rrlearn.study.names import MAJORITY, MethodId
from rrlearn.study.recipe import Part, Recipe, Recipes
from rrlearn.study.sources import Size

REPORT_SECONDS = 2.5
READINGS = 2  # of the table: to plan, and to prepare
LEAST_SECONDS = 5  # that the methods get, however small the budget
DEFAULT_SECONDS = (10, 400)  # the least and the most that they get without a budget
BASELINES = 4  # so many methods at the head of the list run, on a sample if need be
MIN_SAMPLE_ROWS = 500
MIN_ROWS_A_CLASS = 10  # in a sample, on average
# A sample cannot show what a method loses if its model has fewer rows than another's. So a method
# runs only if its model can have all rows, or at least so many.
AMPLE_ROWS = 20_000
# The most that each of these may take of the methods' time.
FIRST_FOLD_SHARE = 0.5  # all methods, unless only baselines are left
TUNING_SHARE = 0.15  # one method over all folds, with a larger sample for its tuning
REFIT_SHARE = 0.5  # one method's final fit, on more rows than the comparison had
AFFORDABLE_MB = 2500  # beyond the table itself


class Race(NamedTuple):
    """What each method would take after the first fold, and how much time there is for that."""

    seconds: dict[MethodId, float]
    available: float

    def extended(self, finalists: set[MethodId], wishes: Iterable[set[MethodId]]) -> set[MethodId]:
        """The finalists, with each wish in turn for which there is still time."""
        for wish in wishes:
            if self.seconds_of(finalists | wish) <= self.available:
                finalists = finalists | wish
        return finalists

    def seconds_of(self, methods: set[MethodId]) -> float:
        """What these would take."""
        return sum(seconds for method, seconds in self.seconds.items() if method in methods)


class Spending(NamedTuple):
    """What a table's run does with its time."""

    recipes: Recipes  # of all methods, with the rows that they tune on
    entered: list[MethodId]  # those that run, on the first fold at least
    rows: int  # on which they are compared
    final_rows: dict[MethodId, int]  # on which each would be fitted as the model, if not all
    race: Race | None  # None if there is time for all methods on all folds


@dataclass(frozen=True)
class RunCost:
    """Estimates what methods take to choose and fit a model, or one part of a model with two."""

    size: Size  # of the rows on which they are compared
    folds: float  # in all repeats
    decoders: list[Part]

    def first_fold(self, recipe: Recipe) -> float:
        """To tune, fit and decode it once."""
        return self._on_folds(recipe, 1)

    def later(self, recipe: Recipe, final_rows: int) -> float:
        """Its other folds and its analysis, and its fits for the importance and for the model."""
        candidates = 1 + sum(map(recipe.takes, self.decoders))
        seconds = self._on_folds(recipe, self.folds - 1) + candidates * analysis_seconds(self.size)
        rows = self.size.train_rows, final_rows
        return seconds + sum(refit_seconds(recipe, self.size, each) for each in rows)

    def in_full(self, recipe: Recipe) -> float:
        """All that it takes, with a model of the rows of the comparison."""
        return self.first_fold(recipe) + self.later(recipe, self.size.used_rows)

    def fits_in_memory(self, recipe: Recipe, rows: int) -> bool:
        """Whether it does on so many rows."""
        mem_mb = fold_cost(recipe, self.size.training_on(rows)).mem_mb
        return mem_mb - self.size.mem_mb <= AFFORDABLE_MB

    def _on_folds(self, recipe: Recipe, folds: float) -> float:
        decoders = list(filter(recipe.takes, self.decoders))
        fold = fold_cost(recipe, self.size).seconds
        fold += sum(decoding_seconds(recipe, decoder, self.size) for decoder in decoders)
        return folds * fold + (1 + len(decoders)) * (JOB_SECONDS + self.size.seconds_to_load)


def fixed_seconds(size: Size) -> float:
    """What a table's run takes beside its methods."""
    return START_SECONDS + REPORT_SECONDS + READINGS * size.seconds_to_read


def available_seconds(methods: Recipes, cost: RunCost, budget: float | None, parts: int) -> float:
    """The methods' time for each part of the model. By default, it is what the baselines need."""
    if budget:
        return max(budget - fixed_seconds(cost.size), LEAST_SECONDS) / parts
    least, most = DEFAULT_SECONDS
    needed = sum(map(cost.in_full, _baselines(methods).values()))
    return min(max(needed, least), most / parts)


def spend(
    recipes: Recipes, wanted: list[MethodId], cost: RunCost, available: float, may_sample: bool
) -> Spending:
    """Enter the wanted methods in their order. However little time there is, one of them learns."""
    if may_sample:
        cost = _on_sample({method: recipes[method] for method in wanted}, cost, available)
    recipes = _tuned_on_more_rows(recipes, cost, available)
    entered = _entrants({method: recipes[method] for method in wanted}, cost, available)
    learning = [method for method in wanted if method != MAJORITY]
    if learning and not set(entered) & set(learning):
        entered.append(min(learning, key=lambda method: cost.in_full(recipes[method])))

    final_rows = {method: _final_rows(own, cost, available) for method, own in recipes.items()}
    later = {method: cost.later(recipes[method], final_rows[method]) for method in entered}
    left = available - sum(cost.first_fold(recipes[method]) for method in entered)
    needs_race = sum(later.values()) > left and len(set(entered) - {MAJORITY}) > 1
    return Spending(
        recipes=recipes,
        entered=entered,
        rows=cost.size.used_rows,
        final_rows={method: rows for method, rows in final_rows.items() if rows < cost.size.rows},
        race=Race(later, left) if needs_race else None,
    )


def _tuned_on_more_rows(methods: Recipes, cost: RunCost, available: float) -> Recipes:
    """Double the sample on which a learner tunes, as long as each of its methods can afford it."""
    tuned = dict(methods)
    for learner in dict.fromkeys(method.learner for method in methods):
        own = {method: recipe for method, recipe in methods.items() if method.learner == learner}
        while all(recipe.tuning and recipe.tuning.rows for recipe in own.values()):
            own = {method: _doubled(recipe, cost.size) for method, recipe in own.items()}
            if min(map(cost.in_full, own.values())) > TUNING_SHARE * available:
                break
            tuned |= own
    return tuned


def _baselines(methods: Recipes) -> Recipes:
    return dict(islice(methods.items(), BASELINES))


def _entrants(methods: Recipes, cost: RunCost, available: float) -> list[MethodId]:
    """As many as can run the first fold, so that whichever of them wins can still finish."""
    entered = []
    first_folds = 0.0
    longest = 0.0
    for method, recipe in methods.items():
        final_rows = _final_rows(recipe, cost, available)
        with_it = first_folds + cost.first_fold(recipe)
        later = max(longest, cost.later(recipe, final_rows))
        has_room = method in _baselines(methods) or with_it <= FIRST_FOLD_SHARE * available
        has_rows = final_rows >= min(cost.size.rows, AMPLE_ROWS)
        is_small = cost.fits_in_memory(recipe, final_rows)
        if method == MAJORITY or (has_room and has_rows and is_small and with_it + later <= available):
            entered.append(method)
            first_folds = with_it
            longest = later
    return entered


def _on_sample(methods: Recipes, cost: RunCost, available: float) -> RunCost:
    """The largest sample on which as many baselines can run as on any, or else the smallest."""
    least = max(MIN_SAMPLE_ROWS, MIN_ROWS_A_CLASS * cost.size.classes)
    sizes = map(cost.size.sampled, _shrinking(cost.size.used_rows, least))
    costs = [replace(cost, size=size) for size in sizes]

    def merit(sampled: RunCost) -> tuple[int, int]:
        learning = set(_entrants(methods, sampled, available)) - {MAJORITY}
        rows = sampled.size.used_rows
        return len(learning & _baselines(methods).keys()), rows if learning else -rows

    return max(costs, key=merit)


def _final_rows(recipe: Recipe, cost: RunCost, available: float) -> int:
    def is_affordable(rows: int) -> bool:
        is_quick = refit_seconds(recipe, cost.size, rows) <= REFIT_SHARE * available
        return is_quick and cost.fits_in_memory(recipe, rows)

    compared = cost.size.used_rows
    return next(filter(is_affordable, _shrinking(cost.size.rows, compared)), compared)


def _shrinking(rows: int, least: int) -> list[int]:
    """All rows, and then round numbers below, down to the least."""
    steps = [step * 10**power for power in range(8, 1, -1) for step in (7, 5, 3, 2, 1)]
    return [rows, *(step for step in steps if least <= step < rows)]


def _doubled(recipe: Recipe, size: Size) -> Recipe:
    assert recipe.tuning and recipe.tuning.rows
    rows = 2 * recipe.tuning.rows
    sample = {"rows": rows if rows < size.train_rows else None}
    return replace(recipe, tuning=recipe.tuning.model_copy(update=sample))
