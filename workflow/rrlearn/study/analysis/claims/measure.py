"""Measure one comparison of a claim, in this study and in the papers, and judge it by its rule."""

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.methods.names import MethodId
from rrlearn.study.analysis.claims.papers import (
    BestOf,
    Check,
    Family,
    Ratio,
    Rule,
    Term,
    is_the_papers,
    published_errors,
    read_published,
)
from rrlearn.study.analysis.results import Datasets, Results, no_values, ratios_on_repeat
from rrlearn.study.names import DatasetId
from rrlearn.study.results.frames import DATASET
from rrlearn.study.results.paired import tests_of
from rrlearn.study.results.scores import Scores
from rrlearn.study.stats import verdicts
from rrlearn.study.stats.effects import (
    MIN_DATASETS,
    Estimate,
    geometric_mean,
    ratios,
    typical_ratio,
)
from rrlearn.study.stats.intervals import Interval, corrected_level, correlation, squared
from rrlearn.study.stats.verdicts import Outcome, Verdict, verdict

PRINTED_DATASETS = 17  # on which the paper's printed results rest
SIGNIFICANT = 0.01
WEAK_R2 = 0.5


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
        """Whether we compare with the paper on the same data sets, and not on all of its own."""
        names = {dataset.name for dataset in self.papers_datasets}
        return all(dataset.name in names for dataset in self.datasets)

    def ratios(self, ratio: Ratio) -> pd.Series:
        """Compute the ratio on each data set that has both terms."""
        return ratios(self._measured(ratio.first), self._measured(ratio.second))

    def ratios_on_repeat(self, ratio: Ratio, repeat: int) -> pd.Series:
        """Compute the ratio of two errors on each data set that has this repeat."""
        on_repeat = ratios_on_repeat(self.scores.losses, ratio.methods, repeat, "error")
        return on_repeat[on_repeat.index.isin(self.ratios(ratio).index)]

    def paired_tests(self, ratio: Ratio) -> pd.DataFrame:
        """Look up the two methods' `PairedTest` on each data set that has the ratio."""
        first, second = ratio.methods
        tests = tests_of(self.scores.tests, first, second)
        return tests.set_index(DATASET).loc[self.ratios(ratio).index]

    def published_ratios(self, ratio: Ratio) -> pd.Series:
        """Look up the ratio on each of the paper's data sets for which the paper has it."""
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
        """Give on each data set the error of the method that ranks best on the other ones."""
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


class Figure(NamedTuple):
    """Our value of something, and the paper's."""

    measured: float = np.nan
    interval: Interval = Interval()
    published: float = np.nan
    interval90: Interval = Interval()

    @property
    def covers_published(self) -> bool | None:
        """Whether our interval holds the published value, or None if either is missing."""
        if np.isnan([self.published, self.interval.low]).any():
            return None
        return bool(self.interval.low <= self.published <= self.interval.high)


class Measurement(NamedTuple):
    """What a comparison came to. A field keeps its default where the rule has no use for it."""

    verdict_on: Callable[[Datasets], Verdict | Outcome]  # on those of its data sets among these
    figure: Figure  # a count, an r² or a typical ratio
    datasets: pd.Index = pd.Index([])
    geometric: Figure = Figure()
    geometric_verdict: Verdict | Outcome | None = None
    level: float = np.nan  # of the intervals, in %
    n_published: float = np.nan  # the data sets that the published values cover
    left_out: str = ""  # the data sets on which a quantity that is no loss is 0 or less
    each: tuple[float, ...] = ()  # the ratio on each data set


def measure(check: Check, evidence: Evidence) -> Measurement:
    """Judge a comparison, or say that the study did not run it."""
    measurement = _BY_RULE[check.rule](check, evidence)
    return measurement or Measurement(lambda _: Verdict.NOT_RUN, Figure())


def _by_ratio(check: Check, evidence: Evidence) -> Measurement | None:
    ours = evidence.ratios(check.ratio)
    theirs = evidence.published_ratios(check.ratio)
    if check.relative_to:
        ours = ratios(ours, evidence.ratios(check.relative_to))
        theirs = ratios(theirs, evidence.published_ratios(check.relative_to))
    has_logarithm = np.isfinite(ours) & (ours > 0)
    left_out = ", ".join(name for name, _ in ours.index[~has_logarithm])
    ours = ours[has_logarithm]
    if ours.empty:
        return None
    if evidence.is_on_papers_data:
        theirs = theirs[theirs.index.isin(ours.index)]
    has_margin = check.rule in (Rule.ADDS_NOTHING, Rule.AS_GOOD)

    def figure_on(kept: Datasets, estimate: Callable[..., Estimate]) -> Figure:
        found = estimate(_among(ours, kept), check.n_tests)
        published = _among(theirs, kept) if evidence.is_on_papers_data else theirs.to_numpy()
        interval = found.interval90 if has_margin else found.interval
        return Figure(found.ratio, interval, estimate(published).ratio, found.interval90)

    @cache
    def verdict_on(
        kept: Datasets, estimate: Callable[..., Estimate] = typical_ratio
    ) -> Verdict | Outcome:
        if check.rule == Rule.AS_GOOD and len(ours) == 1:
            test = evidence.paired_tests(check.ratio).iloc[0]
            difference = Interval(test["low90_pct"] / 100, test["high90_pct"] / 100)
            return verdicts.as_good_on_one_dataset(difference)
        if len(_among(ours, kept)) < MIN_DATASETS:
            return Verdict.UNDECIDED
        return _ratio_verdict(check.rule, figure_on(kept, estimate))

    everything = frozenset(ours.index)
    geometric = figure_on(everything, geometric_mean)
    return Measurement(
        verdict_on=verdict_on,
        geometric=geometric._replace(
            published=_printed_or(geometric.published, check, len(theirs))
        ),
        datasets=ours.index,
        figure=figure_on(everything, typical_ratio),
        geometric_verdict=verdict_on(everything, geometric_mean),
        level=round(100 * corrected_level(0.9 if has_margin else 0.95, check.n_tests), 2),
        n_published=len(theirs),
        left_out=left_out,
        each=tuple(ours),
    )


def _ratio_verdict(rule: Rule, figure: Figure) -> Verdict | Outcome:
    if rule == Rule.OPEN:
        estimate = Estimate(figure.measured, figure.interval, figure.interval90)
        return verdicts.across_datasets(estimate)
    if rule == Rule.LOWER:
        return verdicts.lower(figure.interval, figure.published)
    if rule == Rule.HIGHER:
        return verdicts.higher(figure.interval, figure.published)
    if rule == Rule.ABOUT_TWICE:
        return verdicts.about_twice(figure.measured)
    if rule == Rule.ADDS_NOTHING:
        return verdicts.adds_nothing(figure.interval)
    return verdicts.as_good(figure.interval)


def _among(values: pd.Series, kept: Datasets) -> np.ndarray:
    return values.to_numpy()[[dataset in kept for dataset in values.index]]


def _printed_or(computed: float, check: Check, n_published: int) -> float:
    """Use the paper's printed result, which holds only for all of its data sets."""
    if n_published == PRINTED_DATASETS and not np.isnan(check.printed):
        return check.printed
    return computed


def _by_count(check: Check, evidence: Evidence) -> Measurement | None:
    if evidence.ratios(check.ratio).empty:
        return None
    tests = evidence.paired_tests(check.ratio)
    signs = np.sign(tests["difference_pct"]).where(tests["mcnemar_p"] < SIGNIFICANT, 0)
    marks = read_published(Family.FUERNKRANZ, "mcnemar")["mark"]
    compared = tests.index if evidence.is_on_papers_data else evidence.papers_datasets
    marks = marks[marks.index.isin(compared)]
    sign, mark = (-1, "++") if check.rule == Rule.OFTEN_BETTER else (1, "--")
    return Measurement(
        verdict_on=partial(_count_verdict, signs),
        figure=Figure((signs == sign).sum(), published=(marks == mark).sum()),
        datasets=tests.index,
        n_published=len(marks),
    )


def _count_verdict(signs: pd.Series, kept: Datasets) -> Verdict:
    """Judge by the sign of each data set's difference, which is 0 unless it is significant."""
    kept_signs = _among(signs, kept)
    if len(kept_signs) < MIN_DATASETS:
        return Verdict.UNDECIDED
    n_better = (kept_signs < 0).sum()
    n_worse = (kept_signs > 0).sum()
    is_often_better = 3 * n_better >= len(kept_signs)
    return verdict(holds=is_often_better and n_worse == 0, fails=n_worse > 0 or n_better == 0)


def _by_correlation(check: Check, evidence: Evidence) -> Measurement | None:
    assert check.against is not None
    if check.rule == Rule.WEAKLY_RELATED_APART:
        first = evidence.ratios_on_repeat(check.ratio, 0)
        second = evidence.ratios_on_repeat(check.against, 1)
    else:
        first = evidence.ratios(check.ratio)
        second = evidence.ratios(check.against)
    first, second = first.align(second, join="inner")
    if first.empty:
        return None
    published = np.nan
    n_published = np.nan
    if check.rule == Rule.WEAKLY_RELATED:
        sides = [evidence.published_ratios(ratio) for ratio in (check.ratio, check.against)]
        if evidence.is_on_papers_data:
            sides = [side.reindex(first.index) for side in sides]
        theirs = correlation(*sides)
        published = _printed_or(theirs.r**2, check, theirs.n_pairs)
        n_published = theirs.n_pairs

    @cache
    def verdict_on(kept: Datasets) -> Verdict:
        found = correlation(pd.Series(_among(first, kept)), pd.Series(_among(second, kept)))
        if found.n_pairs < MIN_DATASETS:
            return Verdict.UNDECIDED
        r2 = squared(found.interval)
        return verdict(holds=r2.high < WEAK_R2, fails=r2.low > WEAK_R2)

    ours = correlation(first, second)
    return Measurement(
        verdict_on=verdict_on,
        figure=Figure(ours.r**2, squared(ours.interval), published),
        datasets=first.index,
        level=95,
        n_published=n_published,
    )


def _by_penalty(check: Check, evidence: Evidence) -> Measurement | None:
    """Measure the class penalty. The theory, at the fitted exponent, stands as published."""
    penalties = evidence.penalties
    if penalties.empty or penalties["learner"].nunique() < 2:
        return None
    table = penalties[penalties["classes"] > 3].set_index("classes")

    def to_one_vs_all(learner: str, column: str) -> np.ndarray:
        round_robin = table[table["method"] == MethodId(learner, "round_robin")]
        one_vs_all = table[table["method"] == MethodId(learner, "one_vs_all")]
        return (round_robin[column] / one_vs_all[column]).to_numpy()

    costly = typical_ratio(to_one_vs_all("svm", "seconds"))
    cheap = typical_ratio(to_one_vs_all("ripper", "seconds"))
    learner = check.ratio.second.method.learner
    ratios = to_one_vs_all(learner, "seconds")
    holds = bool((ratios < 1).all() and costly.ratio < cheap.ratio)

    def figure(estimate: Callable[..., Estimate]) -> Figure:
        ours = estimate(ratios)
        return Figure(ours.ratio, ours.interval, estimate(to_one_vs_all(learner, "theory")).ratio)

    return Measurement(
        verdict_on=lambda _: verdict(holds=holds, fails=not holds),
        geometric=figure(geometric_mean),
        figure=figure(typical_ratio),
        level=95,
        each=tuple(ratios),
    )


_BY_RULE: dict[Rule, Callable[[Check, Evidence], Measurement | None]] = {
    Rule.OPEN: _by_ratio,
    Rule.LOWER: _by_ratio,
    Rule.HIGHER: _by_ratio,
    Rule.ADDS_NOTHING: _by_ratio,
    Rule.AS_GOOD: _by_ratio,
    Rule.ABOUT_TWICE: _by_ratio,
    Rule.OFTEN_BETTER: _by_count,
    Rule.NEVER_WORSE: _by_count,
    Rule.WEAKLY_RELATED: _by_correlation,
    Rule.WEAKLY_RELATED_APART: _by_correlation,
    Rule.CHEAPER: _by_penalty,
}
