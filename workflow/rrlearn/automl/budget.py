"""How a table's budget is spent: on which methods, and on how many rows.

It goes by estimates and never by a clock, so that the same command always makes the same choice.
"""

from dataclasses import dataclass, replace

from rrlearn.methods.names import MAJORITY, MethodId
from rrlearn.methods.recipe import Part, Recipe, Recipes
from rrlearn.study.cost import (
    JOB_SECONDS,
    START_SECONDS,
    decoding_seconds,
    fold_cost,
    refit_seconds,
)
from rrlearn.study.sources import Size

REPORT_SECONDS = 2.3  # to score and to render a table's report
AFFORDABLE_MB = 2000  # for one method, beyond the table itself

BASELINES = 4  # so many methods at the head of the list run, on a sample if need be
LEAST_SECONDS = 5  # that the methods get, however small the budget
# Without a budget, they get this many times what the baselines need, within these limits.
BEYOND_BASELINES = 1.25
DEFAULT_SECONDS = (10, 300)
OVERRUN = 1 / 3  # of a budget, which is risked so that a slow baseline can run, and may win

# The most that each of these may take of the methods' time.
TUNING_SHARE = 0.15  # one method in full, if it is to tune on a larger sample
REFIT_SHARE = 0.5  # one method's final fit, on more rows than the comparison had

MIN_SAMPLE_ROWS = 500
MIN_ROWS_A_CLASS = 10  # in a sample, on average
# A sample cannot show what a method loses if its model has fewer rows than another's. So a method
# runs only if its model can have all rows, or at least so many.
AMPLE_ROWS = 20_000


def analysis_seconds(size: Size) -> float:
    """Estimate the time to score a candidate, calibrate it, and draw its bootstrap samples."""
    return 0.05 + size.used_rows * (5e-6 + 1e-6 * size.classes)


def last_fits_seconds(recipe: Recipe, size: Size, final_rows: int) -> float:
    """Estimate the time to fit a method for the columns' importance, and then as the model."""
    return refit_seconds(recipe, size, size.train_rows) + refit_seconds(recipe, size, final_rows)


@dataclass(frozen=True)
class RunCost:
    """What methods take to choose and fit one blend of a table's model."""

    size: Size
    folds: float  # in all repeats
    decoders: list[Part]
    preparing: float  # seconds

    @property
    def fixed(self) -> float:
        """The seconds that the whole run takes beside its methods."""
        return START_SECONDS + self.preparing + REPORT_SECONDS

    def seconds(self, recipe: Recipe, final_rows: int | None = None) -> float:
        """Estimate all that a method takes. By default its model has the rows of the comparison."""
        size = self.size
        decoders = list(filter(recipe.takes, self.decoders))
        a_fold = fold_cost(recipe, size).seconds
        a_fold += sum(decoding_seconds(recipe, decoder, size) for decoder in decoders)
        a_candidate = JOB_SECONDS + size.seconds_to_load + analysis_seconds(size)
        last_fits = last_fits_seconds(recipe, size, final_rows or size.used_rows)
        return self.folds * a_fold + (1 + len(decoders)) * a_candidate + last_fits

    def fits_in_memory(self, recipe: Recipe, rows: int) -> bool:
        """Tell whether a method can be fitted on so many rows."""
        mem_mb = fold_cost(recipe, self.size.training_on(rows)).mem_mb
        return mem_mb - self.size.mem_mb <= AFFORDABLE_MB


@dataclass(frozen=True)
class Budget:
    """The time for the methods of one blend, and what they cost."""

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
        n_blends: int,
    ) -> "Budget":
        """Divide the seconds that the user has `given` for the whole run, or else the default."""
        if given:
            seconds = max(given - cost.fixed, LEAST_SECONDS) / n_blends
            return cls(recipes, wanted, cost, seconds, seconds + OVERRUN * given / n_blends)
        least, most = DEFAULT_SECONDS
        needed = sum(cost.seconds(recipes[method]) for method in wanted[:BASELINES])
        seconds = min(max(BEYOND_BASELINES * needed, least), most / n_blends)
        return cls(recipes, wanted, cost, seconds, seconds)

    def on_a_sample(self) -> "Budget":
        """Use the largest sample that lets the most baselines run, or the smallest if none can."""

        def baselines_and_rows(budget: Budget) -> tuple[int, int]:
            count = len(self._baselines & set(budget._affordable()))
            rows = budget.cost.size.used_rows
            return count, rows if count else -rows

        size = self.cost.size
        least = max(MIN_SAMPLE_ROWS, MIN_ROWS_A_CLASS * size.classes)
        sizes = map(size.sampled, _shrinking(size.used_rows, least))
        budgets = (replace(self, cost=replace(self.cost, size=sampled)) for sampled in sizes)
        return max(budgets, key=baselines_and_rows)

    def tuning_on_more_rows(self) -> "Budget":
        """Double the sample on which a learner tunes, as long as that is cheap."""
        recipes = dict(self.recipes)
        for learner in dict.fromkeys(method.learner for method in recipes):
            tried = {method: recipes[method] for method in recipes if method.learner == learner}
            while all(recipe.tuning and recipe.tuning.rows for recipe in tried.values()):
                tried = {method: self._doubled(recipe) for method, recipe in tried.items()}
                if min(map(self.cost.seconds, tried.values())) > TUNING_SHARE * self.seconds:
                    break
                recipes |= tried
        return replace(self, recipes=recipes)

    def methods(self) -> list[MethodId]:
        """List the methods that run. However little time there is, a baseline is among them."""
        affordable = self._affordable()
        if not self._baselines or not self._baselines.isdisjoint(affordable):
            return affordable
        cheapest = min(sorted(self._baselines), key=self._memory_then_time)
        return [method for method in self.wanted if method in (MAJORITY, cheapest)]

    def final_rows(self, method: MethodId) -> int:
        """Count the rows on which there is time and memory to fit a method as the model."""
        recipe = self.recipes[method]

        def is_affordable(rows: int) -> bool:
            is_quick = refit_seconds(recipe, self.cost.size, rows) <= REFIT_SHARE * self.limit
            return is_quick and self.cost.fits_in_memory(recipe, rows)

        size = self.cost.size
        return next(filter(is_affordable, _shrinking(size.rows, size.used_rows)), size.used_rows)

    @property
    def _baselines(self) -> set[MethodId]:
        return set(self.wanted[:BASELINES]) - {MAJORITY}

    def _affordable(self) -> list[MethodId]:
        """Take the baselines that there is time for, and then the list's head while time lasts."""
        methods = []
        spent = 0.0
        for method in self.wanted:
            recipe = self.recipes[method]
            rows = self.final_rows(method)
            has_rows = rows >= min(self.cost.size.rows, AMPLE_ROWS)
            if method != MAJORITY and not (has_rows and self.cost.fits_in_memory(recipe, rows)):
                continue
            needed = spent + self.cost.seconds(recipe, rows)
            is_baseline = method in self._baselines
            if method == MAJORITY or needed <= (self.limit if is_baseline else self.seconds):
                methods.append(method)
                spent = needed
            elif not is_baseline:
                break
        return methods

    def _memory_then_time(self, method: MethodId) -> tuple[bool, float]:
        recipe = self.recipes[method]
        rows = self.final_rows(method)
        return not self.cost.fits_in_memory(recipe, rows), self.cost.seconds(recipe, rows)

    def _doubled(self, recipe: Recipe) -> Recipe:
        assert recipe.tuning and recipe.tuning.rows
        rows = 2 * recipe.tuning.rows
        sample = {"rows": rows if rows < self.cost.size.train_rows else None}
        return replace(recipe, tuning=recipe.tuning.model_copy(update=sample))


def _shrinking(rows: int, least: int) -> list[int]:
    """List all rows, and then the round numbers below that, down to the least."""
    steps = [step * 10**power for power in range(8, 1, -1) for step in (7, 5, 3, 2, 1)]
    return [rows, *(step for step in steps if least <= step < rows)]
