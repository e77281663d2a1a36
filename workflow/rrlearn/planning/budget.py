"""Which of a table's methods run, and on how many rows they tune.

It goes by estimates and never by a clock, so that the same command always makes the same choice.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

from rrlearn.experiment.names import MAJORITY, MethodId
from rrlearn.experiment.recipe import Part
from rrlearn.planning.cost import decoding_seconds, fold_cost
from rrlearn.planning.methods import PlannedMethod
from rrlearn.planning.sources import Size

FIXED_SECONDS = 20  # to start, and to write the report
DEFAULT_SECONDS = 60  # in all, unless the essential methods need more
BEYOND_ESSENTIAL = 1.2  # the default is at least this many times what they take
METHODS_SHARE = 0.8  # of the budget that is not fixed; the rest lets tuning use more rows
REFITS = 2  # for the saved model, and for the columns' importance
ANALYSIS_SECONDS = 0.3  # for each method, and for each 100,000 of its probabilities
AFFORDABLE_MB = 4000  # beyond the table itself

Team = list[PlannedMethod]  # methods that run together or not at all


class Allotment(NamedTuple):
    """All methods with their tuning, and those of them that the budget leaves out."""

    methods: list[PlannedMethod]
    left_out: list[MethodId]


@dataclass(frozen=True)
class Estimator:
    """Estimates what a table's methods take over a whole run."""

    size: Size
    folds: int  # in all repeats
    decoders: list[Part]

    def seconds(self, methods: list[PlannedMethod]) -> float:
        """To fit, decode and analyze them."""
        analysis = ANALYSIS_SECONDS * (1 + self.size.rows * self.size.classes / 1e5)
        total = 0.0
        for method in methods:
            decoders = [decoder for decoder in self.decoders if method.takes(decoder)]
            fold = fold_cost(method, self.size).seconds
            fold += sum(decoding_seconds(method, decoder, self.size) for decoder in decoders)
            total += (self.folds + REFITS) * fold + (1 + len(decoders)) * analysis
        return total

    def fits_in_memory(self, team: Team) -> bool:
        """Whether each of its methods does."""
        most_mb = max(fold_cost(method, self.size).mem_mb for method in team)
        return most_mb - self.size.mem_mb <= AFFORDABLE_MB


def allot(methods: list[PlannedMethod], estimator: Estimator, budget: float | None) -> Allotment:
    """Take the methods in their order as far as they fit, and give tuning the time that is left."""
    teams = list(filter(estimator.fits_in_memory, _teams(methods)))
    if budget is None:
        taken = _essential(teams, estimator)
        available = max(
            DEFAULT_SECONDS - FIXED_SECONDS, BEYOND_ESSENTIAL * estimator.seconds(taken)
        )
    else:
        taken = [method for method in methods if method.id == MAJORITY]
        available = budget - FIXED_SECONDS
    for team in teams:
        if team[0] not in taken and estimator.seconds(taken + team) <= METHODS_SHARE * available:
            taken += team
    learning = [team for team in teams if team[0].id != MAJORITY]
    if learning and all(method.id == MAJORITY for method in taken):
        taken += min(learning, key=estimator.seconds)

    tuned = {method.id: method for method in _tuned_on_more_rows(taken, estimator, available)}
    rows = {method.id.learner: _tuning_rows(method) for method in tuned.values()}
    # A method that is asked for later must tune like the others of its learner.
    alike = [_tuning_on(each, rows.get(each.id.learner, _tuning_rows(each))) for each in methods]
    left_out = [method.id for method in methods if method.id not in tuned]
    return Allotment(alike, left_out)


def _teams(methods: list[PlannedMethod]) -> list[Team]:
    """A learner's binarizations go together, so that they can be compared."""
    teams = defaultdict(list)
    for method in methods:
        teams[method.id.learner, method.id.ensemble, method.id.is_native].append(method)
    return list(teams.values())


def _essential(teams: list[Team], estimator: Estimator) -> list[PlannedMethod]:
    """The baselines, the cheapest binarized team, and the first unless it takes longer."""
    baselines = [method for team in teams for method in team if method.id.is_native]
    binarized = [team for team in teams if not team[0].id.is_native]
    if not binarized:
        return baselines
    first = binarized[0]
    cheapest = min(binarized, key=estimator.seconds)
    if first is cheapest or estimator.seconds(first) > estimator.seconds(baselines):
        return baselines + cheapest
    return baselines + first + cheapest


def _tuned_on_more_rows(
    methods: list[PlannedMethod], estimator: Estimator, available: float
) -> list[PlannedMethod]:
    """Double the sample of the learner for which that is cheapest, for as long as it fits."""
    while True:
        learners = dict.fromkeys(method.id.learner for method in methods if _tuning_rows(method))
        options = [_doubled(methods, learner, estimator.size) for learner in learners]
        cheapest = min(options, key=estimator.seconds, default=None)
        if cheapest is None or estimator.seconds(cheapest) > available:
            return methods
        methods = cheapest


def _doubled(methods: list[PlannedMethod], learner: str, size: Size) -> list[PlannedMethod]:
    def doubled(method: PlannedMethod) -> PlannedMethod:
        rows = 2 * (_tuning_rows(method) or size.train_rows)
        return _tuning_on(method, rows if rows < size.train_rows else None)

    return [doubled(method) if method.id.learner == learner else method for method in methods]


def _tuning_rows(method: PlannedMethod) -> int | None:
    """None if it tunes on all rows, or not at all."""
    return method.recipe.tuning.rows if method.recipe.tuning else None


def _tuning_on(method: PlannedMethod, rows: int | None) -> PlannedMethod:
    recipe = method.recipe
    if recipe.tuning is None:
        return method
    return replace(method, recipe=replace(recipe, tuning=replace(recipe.tuning, rows=rows)))
