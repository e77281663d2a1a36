"""The values that a claim's terms stand for, in this study and in the papers."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from rrlearn.analysis.claims import BestOf, Family, Ratio, Term
from rrlearn.analysis.metrics import ERROR_PCT
from rrlearn.analysis.published import is_the_papers, published_errors, read_published
from rrlearn.analysis.results import Results, loss_on_repeat, no_values
from rrlearn.analysis.statistics import ratios
from rrlearn.analysis.tables import DATASET
from rrlearn.experiment.names import DatasetId


@dataclass(frozen=True)
class Evidence:
    """Our results and a paper's, on the data sets on which a claim is judged."""

    results: Results
    losses: pd.DataFrame
    tests: pd.DataFrame
    timings: pd.DataFrame
    penalties: pd.DataFrame
    family: Family
    datasets: list[DatasetId]

    def ratios(self, ratio: Ratio) -> pd.Series:
        """The ratio on each data set that has both terms."""
        return ratios(self._measured(ratio.first), self._measured(ratio.second))

    def ratios_on_repeat(self, ratio: Ratio, repeat: int) -> pd.Series:
        """The ratio of two errors on one repeat, with NaN where a data set lacks that repeat."""
        errors = [loss_on_repeat(self.losses, method, repeat, "error") for method in ratio.methods]
        return ratios(*errors).reindex(self.ratios(ratio).index)

    def paired_tests(self, ratio: Ratio) -> pd.DataFrame:
        """The two methods' `PairedTest` on each data set that has the ratio."""
        first, second = ratio.methods
        tests = self.tests[(self.tests["first"] == first) & (self.tests["second"] == second)]
        return tests.set_index(DATASET).loc[self.ratios(ratio).index]

    def published_ratios(self, ratio: Ratio, datasets: pd.Index) -> pd.Series:
        """With NaN on each of the data sets where the paper has none."""
        unpublished = pd.Series(np.nan, datasets)
        if self.family == Family.QUESTIONS or isinstance(ratio.first, BestOf):
            return unpublished
        if ratio.second.quantity == "training_s":
            runtimes = read_published(Family.FUERNKRANZ, "runtime")
            return runtimes[f"to_{ratio.second.method.binarization}"].reindex(datasets)
        if ratio.first.quantity == ratio.second.quantity == ERROR_PCT:
            errors = [published_errors(self.family, method) for method in ratio.methods]
            return ratios(*errors).reindex(datasets)
        return unpublished

    def _measured(self, term: Term | BestOf) -> pd.Series:
        if isinstance(term, BestOf):
            return self._best(term)
        if not is_the_papers(term.method, self.results.study):
            return no_values()
        if term.quantity in self.timings:
            timed = self.timings[self.timings["method"] == term.method]
            values = timed.set_index(DATASET)[term.quantity].dropna()
        else:
            values = self.results.column(term.method, term.quantity)
        return values[values.index.isin(self.datasets)]

    def _best(self, term: BestOf) -> pd.Series:
        """On each data set, the error of the method that ranks best on the other ones."""
        candidates = {
            method: self._measured(Term(method))
            for method in self.results.methods
            if any(fnmatchcase(str(method), pattern) for pattern in term.patterns)
        }
        errors = pd.DataFrame(candidates).dropna(axis="columns")
        if len(errors) < 2 or errors.empty:
            return no_values()
        ranks = errors.rank(axis="columns")
        ranks_elsewhere = ranks.sum() - ranks
        chosen = ranks_elsewhere.to_numpy().argmin(axis=1)
        return pd.Series(errors.to_numpy()[np.arange(len(errors)), chosen], errors.index)
