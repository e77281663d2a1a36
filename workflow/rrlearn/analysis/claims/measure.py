"""Measure one comparison of a claim, and judge it by its rule."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.analysis.claims.definitions import Check, Family, Rule
from rrlearn.analysis.claims.evidence import Evidence
from rrlearn.analysis.claims.published import read_published
from rrlearn.analysis.traits import Datasets
from rrlearn.stats import verdicts
from rrlearn.stats.correlation import correlation, squared
from rrlearn.stats.effects import (
    MIN_DATASETS,
    Estimate,
    geometric_mean,
    ratios,
    typical_ratio,
)
from rrlearn.stats.intervals import Interval, corrected_level
from rrlearn.stats.verdicts import Outcome, Verdict, verdict
from rrlearn.study.names import MethodId

PRINTED_DATASETS = 17  # on which the paper's printed results rest
SIGNIFICANT = 0.01
WEAK_R2 = 0.5


class Figure(NamedTuple):
    """Our value of something, and the paper's."""

    measured: float = np.nan
    interval: Interval = Interval()
    published: float = np.nan
    interval90: Interval = Interval()

    @property
    def covers_published(self) -> bool | None:
        """None if there is no interval, or nothing was published."""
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
    each = evidence.ratios(check.ratio)
    theirs = evidence.published_ratios(check.ratio)
    if check.relative_to:
        each = ratios(each, evidence.ratios(check.relative_to))
        theirs = ratios(theirs, evidence.published_ratios(check.relative_to))
    has_logarithm = np.isfinite(each) & (each > 0)
    left_out = ", ".join(name for name, _ in each.index[~has_logarithm])
    each = each[has_logarithm]
    if each.empty:
        return None
    if evidence.is_on_papers_data:
        theirs = theirs[theirs.index.isin(each.index)]
    has_margin = check.rule in (Rule.ADDS_NOTHING, Rule.AS_GOOD)

    def figure_on(kept: Datasets, estimate: Callable[..., Estimate]) -> Figure:
        ours = estimate(_among(each, kept), check.n_tests)
        published = _among(theirs, kept) if evidence.is_on_papers_data else theirs.to_numpy()
        interval = ours.interval90 if has_margin else ours.interval
        return Figure(ours.ratio, interval, estimate(published).ratio, ours.interval90)

    @cache
    def verdict_on(
        kept: Datasets, estimate: Callable[..., Estimate] = typical_ratio
    ) -> Verdict | Outcome:
        if check.rule == Rule.AS_GOOD and len(each) == 1:
            test = evidence.paired_tests(check.ratio).iloc[0]
            difference = Interval(test["low90_pct"] / 100, test["high90_pct"] / 100)
            return verdicts.as_good_on_one_dataset(difference)
        if len(_among(each, kept)) < MIN_DATASETS:
            return Verdict.UNDECIDED
        return _ratio_verdict(check.rule, figure_on(kept, estimate))

    everything = frozenset(each.index)
    geometric = figure_on(everything, geometric_mean)
    return Measurement(
        verdict_on=verdict_on,
        geometric=geometric._replace(
            published=_printed_or(geometric.published, check, len(theirs))
        ),
        datasets=each.index,
        figure=figure_on(everything, typical_ratio),
        geometric_verdict=verdict_on(everything, geometric_mean),
        level=round(100 * corrected_level(0.9 if has_margin else 0.95, check.n_tests), 2),
        n_published=len(theirs),
        left_out=left_out,
        each=tuple(each),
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
    """The paper's printed result holds only for all of its data sets."""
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
    """From the sign of each data set's difference, which is 0 unless it is significant."""
    own = _among(signs, kept)
    if len(own) < MIN_DATASETS:
        return Verdict.UNDECIDED
    n_better = (own < 0).sum()
    n_worse = (own > 0).sum()
    is_often_better = 3 * n_better >= len(own)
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
    """What stands as published is the theory's result, at the learner's fitted exponent."""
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
    each = to_one_vs_all(learner, "seconds")
    holds = bool((each < 1).all() and costly.ratio < cheap.ratio)

    def figure(estimate: Callable[..., Estimate]) -> Figure:
        ours = estimate(each)
        return Figure(ours.ratio, ours.interval, estimate(to_one_vs_all(learner, "theory")).ratio)

    return Measurement(
        verdict_on=lambda _: verdict(holds=holds, fails=not holds),
        geometric=figure(geometric_mean),
        figure=figure(typical_ratio),
        level=95,
        each=tuple(each),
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
