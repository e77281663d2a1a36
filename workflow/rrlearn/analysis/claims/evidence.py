"""The values that a claim's terms stand for, in this study and in the papers."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from rrlearn.analysis.claims.definitions import BestOf, Family, Ratio, Term
from rrlearn.analysis.claims.published import is_the_papers, published_errors, read_published
from rrlearn.analysis.results import Results, no_values, ratios_on_repeat
from rrlearn.scoring.frames import DATASET
from rrlearn.scoring.paired import tests_of
from rrlearn.scoring.score import Scores
from rrlearn.stats.effects import ratios
from rrlearn.study.names import DatasetId


@dataclass(frozen=True)
class Evidence:
    """Our results and a paper's, on the data sets on which a claim is judged."""

    results: Results
    scores: Scores
    timings: pd.DataFrame
    penalties: pd.DataFrame
    family: Family
    datasets: list[DatasetId]
    papers_datasets: list[DatasetId]  # on which the paper made the claim

    @property
    def is_on_papers_data(self) -> bool:
        """If so, we compare with the paper on the same data sets, and else on all of its own."""
        names = {dataset.name for dataset in self.papers_datasets}
        return all(dataset.name in names for dataset in self.datasets)

    def ratios(self, ratio: Ratio) -> pd.Series:
        """The ratio on each data set that has both terms."""
        return ratios(self._measured(ratio.first), self._measured(ratio.second))

    def ratios_on_repeat(self, ratio: Ratio, repeat: int) -> pd.Series:
        """The ratio of two errors on each data set that has this repeat."""
        on_repeat = ratios_on_repeat(self.scores.losses, ratio.methods, repeat, "error")
        return on_repeat[on_repeat.index.isin(self.ratios(ratio).index)]

    def paired_tests(self, ratio: Ratio) -> pd.DataFrame:
        """The two methods' `PairedTest` on each data set that has the ratio."""
        first, second = ratio.methods
        tests = tests_of(self.scores.tests, first, second)
        return tests.set_index(DATASET).loc[self.ratios(ratio).index]

    def published_ratios(self, ratio: Ratio) -> pd.Series:
        """The ratio on each of the paper's data sets for which the paper has it."""
        if self.family == Family.QUESTIONS or isinstance(ratio.first, BestOf):
            return no_values()
        if ratio.second.quantity == "training_s":
            runtimes = read_published(Family.FUERNKRANZ, "runtime")
            theirs = runtimes[f"to_{ratio.second.method.binarization}"]
        elif ratio.is_of_errors:
            theirs = ratios(*(published_errors(self.family, method) for method in ratio.methods))
        else:
            return no_values()
        return theirs[theirs.index.isin(self.papers_datasets)]

    def _measured(self, term: Term | BestOf) -> pd.Series:
        if isinstance(term, BestOf):
            return self._best(term)
        if not is_the_papers(term.method, self.results.study):
            return no_values()
        if term.quantity in self.timings:
            timed = self.timings[self.timings["method"] == term.method]
            values = timed.set_index(DATASET)[term.quantity].dropna()
        else:
            values = self.results.smoothed(term.method, term.quantity)
        return values[values.index.isin(self.datasets)]

    def _best(self, term: BestOf) -> pd.Series:
        """On each data set, the error of the method that ranks best on the other ones."""
        candidates = {
            method: self._measured(Term(method))
            for method in self.results.methods
            if method in self.results.study.recipes
            and any(fnmatchcase(str(method), pattern) for pattern in term.patterns)
        }
        errors = pd.DataFrame(candidates).dropna(axis="columns")
        if len(errors) < 2 or errors.empty:
            return no_values()
        ranks = errors.rank(axis="columns")
        ranks_elsewhere = ranks.sum() - ranks
        chosen = ranks_elsewhere.to_numpy().argmin(axis=1)
        return pd.Series(errors.to_numpy()[np.arange(len(errors)), chosen], errors.index)
