"""All that the report on a table's run shows."""

from typing import NamedTuple

from rrlearn.analysis.findings import Findings, analyze, measure
from rrlearn.analysis.stored import StoredResults
from rrlearn.automl.advice import Advice
from rrlearn.automl.run import TableRun
from rrlearn.data.splitters import Unit
from rrlearn.scoring.frames import rows_of
from rrlearn.scoring.sizes import Sizes
from rrlearn.study.description import StudyDescription


class TableFindings(NamedTuple):
    """The findings of the run's study, and the advice on its model."""

    of_study: Findings
    run: TableRun
    advice: Advice

    @classmethod
    def of(cls, stored: StoredResults, run: TableRun, advice: Advice) -> "TableFindings":
        """Analyze the study as far as the run asks for that."""
        return cls(analyze(stored) if run.is_research else measure(stored), run, advice)

    @property
    def study(self) -> StudyDescription:
        """The study as it ran."""
        return self.run.study

    @property
    def size(self) -> Sizes:
        """The sizes of the table and its folds."""
        (size,) = rows_of(self.of_study.scores.sizes, Sizes)
        return size

    @property
    def unit(self) -> Unit:
        """What is independent in the table."""
        return Unit(self.size.unit)
