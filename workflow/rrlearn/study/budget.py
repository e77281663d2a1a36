"""How a table's budget is spent: on which methods, on how many rows, and whether they race.

It goes by estimates and never by a clock, so that the same command always makes the same choice.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from rrlearn.study.cost import RunCost, refit_seconds
from rrlearn.study.names import MAJORITY, MethodId
from rrlearn.study.recipe import Recipe, Recipes

BASELINES = 4  # so many methods at the head of the list run, on a sample if need be
LEAST_SECONDS = 5  # that the methods get, however small the budget
# Without a budget, they get this many times what the baselines need, within these limits.
BEYOND_BASELINES = 1.25
DEFAULT_SECONDS = (10, 300)
OVERRUN = 1 / 3  # of a budget, which is risked so that a slow baseline can run, and may win

# The most that each of these may take of the methods' time.
FIRST_FOLD_SHARE = 0.5  # all methods of a race
TUNING_SHARE = 0.15  # one method in full, if it is to tune on a larger sample
REFIT_SHARE = 0.5  # one method's final fit, on more rows than the comparison had

MIN_RACE_ROWS = 100  # in the first fold; fewer cannot tell methods apart
MIN_SAMPLE_ROWS = 500
MIN_ROWS_A_CLASS = 10  # in a sample, on average
# A sample cannot show what a method loses if its model has fewer rows than another's. So a method
# runs only if its model can have all rows, or at least so many.
AMPLE_ROWS = 20_000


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
    race: Race | None  # None if they all run on all folds


@dataclass(frozen=True)
class Budget:
    """The time for the methods of one part of a model, and what they cost."""

    recipes: Recipes
    wanted: list[MethodId]  # in the order in which they enter
    cost: RunCost
    seconds: float
    limit: float  # that the baselines may take

    @classmethod
    def of(
        cls,
        recipes: Recipes,
        wanted: list[MethodId],
        cost: RunCost,
        given: float | None,
        parts: int,
    ) -> "Budget":
        """From the seconds that the user has `given` for the whole run, or else the default."""
        if given:
            seconds = max(given - cost.fixed, LEAST_SECONDS) / parts
            return cls(recipes, wanted, cost, seconds, seconds + OVERRUN * given / parts)
        least, most = DEFAULT_SECONDS
        needed = sum(cost.in_full(recipes[method]) for method in wanted[:BASELINES])
        seconds = min(max(BEYOND_BASELINES * needed, least), most / parts)
        return cls(recipes, wanted, cost, seconds, seconds)

    def on_a_sample(self) -> "Budget":
        """The largest on which as many baselines run as on any. If none runs, the smallest."""

        def merit(budget: Budget) -> tuple[int, int]:
            count = len(self._baselines & set(budget._entrants()))
            rows = budget.cost.size.used_rows
            return count, rows if count else -rows

        size = self.cost.size
        least = max(MIN_SAMPLE_ROWS, MIN_ROWS_A_CLASS * size.classes)
        sizes = map(size.sampled, _shrinking(size.used_rows, least))
        return max((replace(self, cost=replace(self.cost, size=each)) for each in sizes), key=merit)

    def tuning_on_more_rows(self) -> "Budget":
        """Double the sample on which a learner tunes, as long as that is cheap."""
        recipes = dict(self.recipes)
        for learner in dict.fromkeys(method.learner for method in recipes):
            own = {method: each for method, each in recipes.items() if method.learner == learner}
            while all(recipe.tuning and recipe.tuning.rows for recipe in own.values()):
                own = {method: self._doubled(recipe) for method, recipe in own.items()}
                if min(map(self.cost.in_full, own.values())) > TUNING_SHARE * self.seconds:
                    break
                recipes |= own
        return replace(self, recipes=recipes)

    def spend(self) -> Spending:
        """However little time there is, a baseline runs, and no weaker method in its place."""
        entered = self._entrants()
        if self._baselines and self._baselines.isdisjoint(entered):
            cheapest = min(sorted(self._baselines), key=self._hardship)
            entered = [method for method in self.wanted if method in (MAJORITY, cheapest)]
        left = self.seconds - sum(map(self._first_fold, entered))
        race = Race({method: self._later(method) for method in entered}, left)
        has_rivals = len(set(entered) - {MAJORITY}) > 1
        needs_race = self._may_race and has_rivals and race.seconds_of(set(entered)) > left
        final_rows = {method: self._final_rows(method) for method in self.recipes}
        size = self.cost.size
        return Spending(
            recipes=self.recipes,
            entered=entered,
            rows=size.used_rows,
            final_rows={method: rows for method, rows in final_rows.items() if rows < size.rows},
            race=race if needs_race else None,
        )

    @property
    def _baselines(self) -> set[MethodId]:
        return set(self.wanted[:BASELINES]) - {MAJORITY}

    @property
    def _may_race(self) -> bool:
        return self.cost.size.test_rows >= MIN_RACE_ROWS

    def _entrants(self) -> list[MethodId]:
        entered: list[MethodId] = []
        for method in self.wanted:
            rows = self._final_rows(method)
            has_rows = rows >= min(self.cost.size.rows, AMPLE_ROWS)
            has_memory = self.cost.fits_in_memory(self.recipes[method], rows)
            if method == MAJORITY or (has_rows and has_memory and self._has_time(method, entered)):
                entered.append(method)
        return entered

    def _has_time(self, method: MethodId, entered: list[MethodId]) -> bool:
        """In a race, it must be able to finish if it wins. Otherwise all of them must."""
        first_folds = sum(map(self._first_fold, [*entered, method]))
        finishing = [method] if self._may_race else [*entered, method]
        needed = first_folds + sum(map(self._later, finishing))
        if method in self._baselines:
            return needed <= self.limit
        return needed <= self.seconds and first_folds <= FIRST_FOLD_SHARE * self.seconds

    def _hardship(self, method: MethodId) -> tuple[bool, float]:
        """Too much memory is worse than any time."""
        fits = self.cost.fits_in_memory(self.recipes[method], self._final_rows(method))
        return not fits, self._later(method)

    def _first_fold(self, method: MethodId) -> float:
        return self.cost.first_fold(self.recipes[method])

    def _later(self, method: MethodId) -> float:
        return self.cost.later(self.recipes[method], self._final_rows(method))

    def _final_rows(self, method: MethodId) -> int:
        recipe = self.recipes[method]

        def is_affordable(rows: int) -> bool:
            is_quick = refit_seconds(recipe, self.cost.size, rows) <= REFIT_SHARE * self.limit
            return is_quick and self.cost.fits_in_memory(recipe, rows)

        size = self.cost.size
        return next(filter(is_affordable, _shrinking(size.rows, size.used_rows)), size.used_rows)

    def _doubled(self, recipe: Recipe) -> Recipe:
        assert recipe.tuning and recipe.tuning.rows
        rows = 2 * recipe.tuning.rows
        sample = {"rows": rows if rows < self.cost.size.train_rows else None}
        return replace(recipe, tuning=recipe.tuning.model_copy(update=sample))


def _shrinking(rows: int, least: int) -> list[int]:
    """All rows, and then round numbers below, down to the least."""
    steps = [step * 10**power for power in range(8, 1, -1) for step in (7, 5, 3, 2, 1)]
    return [rows, *(step for step in steps if least <= step < rows)]
