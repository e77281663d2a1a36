"""Which of a table's methods run, and on how many rows they tune.

It goes by estimates and never by a clock, so that the same command always makes the same choice.
"""

from collections import defaultdict
from dataclasses import dataclass, replace

from rrlearn.study.cost import decoding_seconds, fold_cost
from rrlearn.study.names import MAJORITY
from rrlearn.study.recipe import Part, Recipe, Recipes
from rrlearn.study.sources import Size

FIXED_SECONDS = 20  # to start, and to write the report
DEFAULT_SECONDS = 60  # in all, unless the essential methods need more
BEYOND_ESSENTIAL = 1.2  # the default is at least this many times what they take
METHODS_SHARE = 0.8  # of the budget that is not fixed; the rest lets tuning use more rows
REFITS = 2  # for the saved model, and for the columns' importance
ANALYSIS_SECONDS = 0.3  # for each method, and for each 100,000 of its probabilities
AFFORDABLE_MB = 4000  # beyond the table itself


@dataclass(frozen=True)
class RunCost:
    """Estimates what a table's methods take over a whole run."""

    size: Size
    folds: int  # in all repeats
    decoders: list[Part]

    def seconds(self, methods: Recipes) -> float:
        """To fit, decode and analyze them."""
        analysis = ANALYSIS_SECONDS * (1 + self.size.rows * self.size.classes / 1e5)
        total = 0.0
        for recipe in methods.values():
            decoders = list(filter(recipe.takes, self.decoders))
            fold = fold_cost(recipe, self.size).seconds
            fold += sum(decoding_seconds(recipe, decoder, self.size) for decoder in decoders)
            total += (self.folds + REFITS) * fold + (1 + len(decoders)) * analysis
        return total

    def fit_in_memory(self, methods: Recipes) -> bool:
        """Whether each of the methods does."""
        most_mb = max(fold_cost(recipe, self.size).mem_mb for recipe in methods.values())
        return most_mb - self.size.mem_mb <= AFFORDABLE_MB


def within_budget(methods: Recipes, cost: RunCost, budget: float | None) -> Recipes:
    """Take the methods in their order as far as they fit, and give tuning the time that is left."""
    groups = list(filter(cost.fit_in_memory, _groups(methods)))
    if budget is None:
        taken = _essential(groups, cost)
        available = max(DEFAULT_SECONDS - FIXED_SECONDS, BEYOND_ESSENTIAL * cost.seconds(taken))
    else:
        taken = {MAJORITY: methods[MAJORITY]} if MAJORITY in methods else {}
        available = budget - FIXED_SECONDS
    for group in groups:
        if cost.seconds(taken | group) <= METHODS_SHARE * available:
            taken |= group
    learning = [group for group in groups if MAJORITY not in group]
    if learning and taken.keys() <= {MAJORITY}:
        taken |= min(learning, key=cost.seconds)
    return _tuned_on_more_rows(taken, cost, available)


def tuned_alike(methods: Recipes, taken: Recipes) -> Recipes:
    """All methods, each tuned as those of its learner that the budget took."""
    tunings = {method.learner: recipe.tuning for method, recipe in taken.items()}
    return {
        method: replace(recipe, tuning=tunings.get(method.learner, recipe.tuning))
        for method, recipe in methods.items()
    }


def _groups(methods: Recipes) -> list[Recipes]:
    """A learner's binarizations run together or not at all, so that they can be compared."""
    groups: dict[tuple, Recipes] = defaultdict(dict)
    for method, recipe in methods.items():
        groups[method.learner, method.ensemble, method.is_native][method] = recipe
    return list(groups.values())


def _essential(groups: list[Recipes], cost: RunCost) -> Recipes:
    """The baselines, the cheapest binarized group, and the first unless it takes longer."""
    baselines = {method: group[method] for group in groups for method in group if method.is_native}
    binarized = [group for group in groups if not group.keys() & baselines]
    if not binarized:
        return baselines
    cheapest = min(binarized, key=cost.seconds)
    if cost.seconds(binarized[0]) > cost.seconds(baselines):
        return baselines | cheapest
    return baselines | binarized[0] | cheapest


def _tuned_on_more_rows(methods: Recipes, cost: RunCost, available: float) -> Recipes:
    """Double the sample of the learner for which that is cheapest, for as long as it fits."""
    while True:
        options = [
            tuned_alike(methods, {method: _doubled(recipe, cost.size)})
            for method, recipe in methods.items()
            if recipe.tuning and recipe.tuning.rows
        ]
        cheapest = min(options, key=cost.seconds, default=None)
        if cheapest is None or cost.seconds(cheapest) > available:
            return methods
        methods = cheapest


def _doubled(recipe: Recipe, size: Size) -> Recipe:
    assert recipe.tuning and recipe.tuning.rows
    rows = 2 * recipe.tuning.rows
    sample = {"rows": rows if rows < size.train_rows else None}
    return replace(recipe, tuning=recipe.tuning.model_copy(update=sample))
