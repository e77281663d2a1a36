"""How a learner is tuned, as a study's `tune` says it."""

from math import prod
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Discriminator, Field, FiniteFloat, StrictInt, Tag, model_validator

from rrlearn.methods.tuning.search import Axis
from rrlearn.support.errors import InputError
from rrlearn.support.messages import LIST, MAPPING, Strict

LEAVE_ONE_OUT = "leave_one_out"
HOLDOUT = "holdout"
HOLDOUT_FOLDS = 3  # of which a holdout uses only the last
DRAWS_A_TRIAL = 100  # after which a random search gives up on finding a new setting
DIGITS = 3  # of a drawn number, so that the report can show it whole

Setting = dict[str, Any]  # a value for each of some parameters
Bounds = tuple[StrictInt | FiniteFloat, StrictInt | FiniteFloat]


class Range(Strict, frozen=True):
    """The numbers from which a random search draws a parameter."""

    uniform: Bounds | None = None
    log_uniform: Bounds | None = None

    @model_validator(mode="after")
    def _check(self) -> "Range":
        if bool(self.uniform) == bool(self.log_uniform):
            raise InputError("A range is {uniform: [low, high]} or {log_uniform: [low, high]}.")
        low, high = self.bounds
        if low >= high:
            raise InputError("A range goes from its lower bound to its higher one.")
        if self.log_uniform and low <= 0:
            raise InputError("The bounds of log_uniform must be above 0.")
        return self

    def __str__(self) -> str:
        low, high = self.bounds
        return f"from {low} to {high}" + (", on a logarithmic scale" if self.log_uniform else "")

    @property
    def bounds(self) -> Bounds:
        """The lower and the higher one."""
        return self.uniform or self.log_uniform  # type: ignore[return-value]

    def draw(self, rng: np.random.Generator) -> float:
        """Draw a value. It is whole if both bounds are, unless none lies between, as in [0, 1]."""
        low, high = self.bounds
        is_whole = isinstance(low, int) and isinstance(high, int) and high - low > 1
        ends = (low, high + is_whole)
        value = np.exp(rng.uniform(*np.log(ends))) if self.log_uniform else rng.uniform(*ends)
        if is_whole:
            return int(np.clip(np.floor(value), low, high))
        return float(np.clip(float(f"{value:.{DIGITS}g}"), low, high))


def _shape(given: object) -> str:
    return MAPPING if isinstance(given, dict | Range) else LIST


Values = Annotated[
    Annotated[list[Any], Field(min_length=1), Tag(LIST)] | Annotated[Range, Tag(MAPPING)],
    Discriminator(_shape),
]
Search = Annotated[
    Annotated[list[Setting], Field(min_length=1), Tag(LIST)]
    | Annotated[dict[str, Values], Field(min_length=1), Tag(MAPPING)],
    Discriminator(_shape),
]


class Tuning(Strict, frozen=True):
    """A search for a learner's parameters within each training fold."""

    search: Search
    strategy: Literal["grid", "growing", "line", "random"] = "grid"
    trials: int | None = Field(None, ge=1)  # of a random search
    seed: int | None = Field(None, ge=0)  # of a random search; by default, the study's
    folds: Annotated[int, Field(ge=2)] | Literal["holdout", "leave_one_out"] = 3
    rows: int | None = Field(None, ge=10)  # tune on a sample of about this many
    scope: Literal["shared", "each"] = "shared"  # one setting for all binary models, or for each

    @model_validator(mode="after")
    def _check_strategy(self) -> "Tuning":
        is_random = self.strategy == "random"
        if is_random and not self.trials:
            raise InputError("A random search needs its number of 'trials'.")
        if not is_random and (self.trials or self.seed is not None):
            raise InputError("'trials' and 'seed' go with 'strategy: random'.")
        if isinstance(self.search, list):
            if self.strategy != "grid":
                raise InputError("All settings of a list are tried. Leave out 'strategy'.")
            return self
        for name, values in self.search.items():
            if isinstance(values, Range):
                if not is_random:
                    raise InputError(f"The range of '{name}' needs 'strategy: random'.")
            elif self.strategy == "growing":
                _check_growth(Axis(name, values))
        return self

    @property
    def grid(self) -> dict[str, list[Any]]:
        """The values of each parameter. It is empty if the search tries whole `settings`."""
        if isinstance(self.search, list) or self.strategy == "random":
            return {}
        return self.search  # type: ignore[return-value]

    @property
    def settings(self) -> list[Setting]:
        """The settings that are listed or drawn. All folds and methods try the same ones."""
        if isinstance(self.search, list):
            return self.search
        rng = np.random.default_rng(self.seed or 0)
        drawn: list[Setting] = []
        for _ in range(DRAWS_A_TRIAL * (self.trials or 0)):
            setting = {name: _draw(values, rng) for name, values in self.search.items()}
            if setting not in drawn:
                drawn.append(setting)
            if len(drawn) == self.trials:
                break
        return drawn

    @property
    def n_candidates(self) -> int:
        """The number of candidates, before a grid grows."""
        return len(self.settings) or prod(map(len, self.grid.values()))

    @property
    def label(self) -> str:
        """The kind of search, as reports call it."""
        if isinstance(self.search, list):
            return "list"
        labels = {"growing": "growing grid", "line": "line search", "random": "random search"}
        return labels.get(self.strategy, "grid")

    @property
    def validation(self) -> str:
        """How the candidates are scored, as reports say it."""
        names = {HOLDOUT: "one inner split", LEAVE_ONE_OUT: "one row left out at a time"}
        return names.get(str(self.folds), f"{self.folds} inner folds")

    @property
    def n_folds(self) -> int:
        """The number of parts of the rows. Leaving one out asks as much as two folds do."""
        if isinstance(self.folds, int):
            return self.folds
        return HOLDOUT_FOLDS if self.folds == HOLDOUT else 2


def _check_growth(axis: Axis) -> None:
    """A grid grows by the factor between its last two values."""
    if axis.is_range and (axis.values != sorted(set(axis.values)) or axis.values[0] <= 0):
        raise InputError(f"A growing grid needs rising values above 0 for '{axis.name}'.")


def _draw(values: list[Any] | Range, rng: np.random.Generator) -> Any:
    return values.draw(rng) if isinstance(values, Range) else values[rng.integers(len(values))]
