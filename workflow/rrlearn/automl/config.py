"""The config's keys, with those of a table's run. The command line needs them as it starts."""

from pydantic import Field

from rrlearn.study.schema import Config


class RunConfig(Config, frozen=True):
    """With `data`, the fields of `TableOptions` are keys too."""

    data: str | None = Field(None, description="a table to study, in place of a study")
    budget: float | None = Field(
        None, gt=0, allow_inf_nan=False, description="the CPU seconds to spend on a table"
    )
    model: str | None = Field(None, description="the method to save, or 'blend', whichever is best")
