"""Which of a study's tables are samples of one data set, and so count as one."""

from itertools import combinations

from rrlearn.study.schema import StudyTable
from rrlearn.tables.summary import TableSummary


def find_families(tables: list[StudyTable], summaries: list[TableSummary]) -> list[str | None]:
    """Each table's `family`. Those without one take the name of the first that they resemble."""
    families = [table.family for table in tables]
    undeclared = [place for place, family in enumerate(families) if family is None]
    for first, second in combinations(undeclared, 2):
        if summaries[first].profile.resembles(summaries[second].profile):
            name = families[first] or tables[first].name
            former = families[second]
            for place in undeclared:
                if place in (first, second) or (former and families[place] == former):
                    families[place] = name
    return families
