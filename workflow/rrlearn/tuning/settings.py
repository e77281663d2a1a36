"""How a learner is tuned, as a study's `tune` says it."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from rrlearn.support.errors import InputError
from rrlearn.support.validation import Strict
from rrlearn.tuning.search import Axis

LEAVE_ONE_OUT = "leave_one_out"


class Tuning(Strict, frozen=True):
    """A search for a learner's parameters within each training fold."""

    search: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(min_length=1)
    strategy: Literal["grid", "growing", "line"] = "grid"
    folds: Annotated[int, Field(ge=2)] | Literal["leave_one_out"] = 3
    rows: int | None = Field(None, ge=10)  # tune on a sample of about this many
    scope: Literal["shared", "each"] = "shared"  # one setting for all binary models, or for each

    @model_validator(mode="after")
    def _check_growth(self) -> "Tuning":
        """A grid grows by the factor between its last two values."""
        for name, values in self.search.items():
            grows = self.strategy == "growing" and Axis(name, values).is_range
            if grows and (values != sorted(set(values)) or values[0] <= 0):
                raise InputError(f"A growing grid needs rising values above 0 for '{name}'.")
        return self
