"""How a table's budget is spent: on which methods, on how many folds, and on how many rows.

It goes by estimates and never by a clock, so that the same command always makes the same choice.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rrlearn.automl.lists import MethodList
from rrlearn.automl.run import choosing_cases
from rrlearn.methods.names import MethodId
from rrlearn.methods.recipe import Part, Recipe, Recipes
from rrlearn.study.cost import (
    JOB_SECONDS,
    START_SECONDS,
    decoding_seconds,
    fold_cost,
    refit_seconds,
)
from rrlearn.study.schema import Study
from rrlearn.study.sources import Size, Source

REPORT_SECONDS = 2.0  # to score and to render a table's report
AFFORDABLE_MB = 2000  # for one method, beyond the table itself

LEAST_SECONDS = 5  # that the methods get, however small the budget
DEFAULT_SECONDS = 300  # that they get at most, without a budget
# Without a budget, a further method may take this long, or as long as the core's slowest.
CHEAP_SECONDS = 4
OVERRUN = 1 / 3  # of a budget, which is risked so that the core can run
REFIT_SHARE = 0.5  # of the methods' time, for a final fit on more rows than the comparison had

ENOUGH_TESTED = (3000, 20_000)  # rows; between the two, a tenth of the table
LEAST_TESTED = 1000
MIN_SAMPLE_ROWS = 500
MIN_ROWS_A_CLASS = 10  # in a sample, on average


def analysis_seconds(size: Size) -> float:
    """Estimate the time to score a candidate, calibrate it, and draw its bootstrap samples."""
    return 0.05 + size.scored_rows * (2e-5 + 1e-7 * size.classes)


def last_fits_seconds(recipe: Recipe, size: Size, final_rows: int) -> float:
    """Estimate the time to fit a method for the columns' importance, and then as the model."""
    for_importance = refit_seconds(recipe, size, size.train_rows) if size.columns > 1 else 0
    return for_importance + refit_seconds(recipe, size, final_rows)


@dataclass(frozen=True)
class Budget:
    """The methods that there is time for, if they are compared on the rows of `source`."""

    source: Source
    study: Study
    recipes: Recipes
    decoders: dict[str, Part]
    wanted: MethodList  # of which a method with a decoder stands for that decoding alone
    given: float | None  # the CPU seconds of the whole run

    def best(self, may_thin: bool, may_sample: bool) -> "Budget":
        """Give up folds, then methods from the end of the list, and only then rows."""
        rows = self.source.size.used_rows
        enough = int(np.clip(rows // 10, *ENOUGH_TESTED))
        counts = [rows] * bool(self.given) + [enough, LEAST_TESTED] if may_thin else [rows]
        budgets = [replace(self, source=self.source.testing(count)) for count in counts]

        def merit(budget: Budget) -> tuple[int, bool, int]:
            n_of_core = len(set(budget.affordable) & set(self.wanted.core))
            is_enough = budget.source.size.scored_rows >= min(enough, rows)
            return n_of_core, is_enough, len(budget.affordable)

        best = max(budgets, key=lambda budget: (budget._runs_the_first, merit(budget)))
        if best._runs_the_first or not may_sample:
            return best
        least = max(MIN_SAMPLE_ROWS, MIN_ROWS_A_CLASS * self.source.size.classes)
        for size in _shrinking(rows, least):
            best = replace(self, source=budgets[-1].source.sampled(size, self.study.seed))
            if best._runs_the_first:
                break
        return best

    @cached_property
    def affordable(self) -> list[MethodId]:
        """The methods of the list that fit into the time and the memory that are left."""
        core, further = self.wanted
        ceiling = np.inf if self.given else CHEAP_SECONDS
        least_rows = self.final_rows(core[0])  # a sample cannot show what fewer rows would lose
        methods: list[MethodId] = []
        spent = 0.0
        for method in [*core, *further]:
            seconds = self._seconds(method)
            rows = self.final_rows(method)
            has_models = method.has_default_decoder or method.as_trained in methods
            is_core = method in core
            has_time = (is_core or seconds <= ceiling) and spent + seconds <= self._limit(is_core)
            if has_models and has_time and rows >= least_rows and self._fits(method, rows):
                methods.append(method)
                spent += seconds
                ceiling = max(ceiling, seconds)
        return methods

    def final_rows(self, method: MethodId) -> int:
        """Count the rows on which there is time and memory to fit a method as the model."""
        size = self.source.size

        def is_affordable(rows: int) -> bool:
            seconds = refit_seconds(self.recipes[method.as_trained], size, rows)
            return seconds <= REFIT_SHARE * self._limit(True) and self._fits(method, rows)

        return next(filter(is_affordable, _shrinking(size.rows, size.used_rows)), size.used_rows)

    @property
    def _runs_the_first(self) -> bool:
        return self.wanted.core[0] in self.affordable

    def _limit(self, is_core: bool) -> float:
        """Give the seconds that the methods of one blend may take together."""
        seconds: float = DEFAULT_SECONDS
        if self.given:
            fixed = START_SECONDS + self.source.seconds_to_prepare + REPORT_SECONDS
            seconds = max(self.given - fixed, LEAST_SECONDS) + is_core * OVERRUN * self.given
        return seconds / self._n_blends

    def _seconds(self, method: MethodId) -> float:
        """Estimate all that a method adds to the run, for one blend."""
        recipe = self.recipes[method.as_trained]
        size = self.source.size
        a_job = JOB_SECONDS + size.seconds_to_load + analysis_seconds(size)
        seconds = 0.0
        for repeat in self.source.repeats(self.study, every_case=True):
            on_fold = self.source.size_on(repeat)
            if method.has_default_decoder:
                a_fold = fold_cost(recipe, on_fold).seconds
            else:
                a_fold = decoding_seconds(recipe, self.decoders[method.decoder], on_fold)
            seconds += (a_job + repeat.folding.n_fits * a_fold) / self._n_blends
        return seconds + last_fits_seconds(recipe, size, self.final_rows(method))

    def _fits(self, method: MethodId, rows: int) -> bool:
        size = self.source.size
        mem_mb = fold_cost(self.recipes[method.as_trained], size.training_on(rows)).mem_mb
        return mem_mb - size.mem_mb <= AFFORDABLE_MB

    @property
    def _n_blends(self) -> int:
        assert self.source.user_table
        return len(choosing_cases(self.source.user_table))


def _shrinking(rows: int, least: int) -> list[int]:
    """List all rows, and then the round numbers below that, down to the least."""
    steps = [step * 10**power for power in range(8, 1, -1) for step in (7, 5, 3, 2, 1)]
    return [rows, *(step for step in steps if least <= step < rows)]
