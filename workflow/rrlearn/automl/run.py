"""What a table's run adds to the ordinary study that it is built on."""

from dataclasses import dataclass, field

from rrlearn.methods.names import MethodId
from rrlearn.study.description import StudyDescription, UserTable

BLEND = MethodId.parse("blend")  # of a table's methods, which is one more candidate
MODEL = "model.rrl"  # in the report's folder


@dataclass(frozen=True)
class TableRun:
    """A study of one user's table, which ends in a model."""

    study: StudyDescription
    asked_for: MethodId | None = None  # the candidate that the config wants as that model
    budget: float | None = None  # in CPU seconds
    too_costly: tuple[MethodId, ...] = ()  # the methods that the budget left out
    final_rows: dict[MethodId, int] = field(default_factory=dict)  # for the model, if not all
    has_raced: bool = False  # as version 2 did, whose stored results hold only the finalists

    @property
    def table(self) -> UserTable:
        """The user's table."""
        (table,) = self.study.user_tables.values()
        return table

    @property
    def is_research(self) -> bool:
        """Whether the study asks for more than a model."""
        return bool(self.study.named_pairs or self.study.claim_families)


def choosing_cases(table: UserTable) -> list[int]:
    """List the cases for which a blend is chosen. The other cases only test the first one's."""
    return [0, len(table.notes["cases"]) - 1] if table.notes["telling"] else [0]
