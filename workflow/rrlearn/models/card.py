"""What a model knows of its own making. One that an earlier release saved has no card."""

from typing import Any, NamedTuple

from pydantic import BaseModel

from rrlearn.tables.notes import Dependence


class Promise(NamedTuple):
    """The loss to expect on one case of new rows, with its 95 % interval."""

    meaning: str  # as in "on new rows …"
    loss: float
    low: float
    high: float


class BlendCard(NamedTuple):
    """One of the model's blends, which may have just one member."""

    labels: list[str]  # of its members, as a report names them
    members: list[Any]  # each `Member`, as plain values
    scores: list[float]  # the probabilities that held-out rows got for their own class, in order
    rows: list[int]  # that each member has learnt from
    unconverged: list[int]  # of each member, the models whose solver gave up
    votes: list[bool]  # whether each member's probabilities are shares of a round robin's vote


class Census(NamedTuple):
    """How many training rows had each kind of value in one feature."""

    marks: list[float]  # the deciles of a number, or the codes of the commonest categories
    counts: list[int]


class Card(BaseModel, frozen=True, ser_json_inf_nan="constants"):
    """It lets the model be checked, described and fitted again."""

    options: dict[str, Any]  # those of `LASTING_OPTIONS` that were set
    dependence: Dependence
    metric: str
    seed: int
    class_sizes: list[int]
    sample_rows: int | None  # on which the methods were compared, if not on all
    blends: list[BlendCard]  # for the headline case, and then any for rows like the table's own
    promises: list[Promise]  # with the headline first. A refitted model has none.
    censuses: dict[str, Census]  # by each feature's name
