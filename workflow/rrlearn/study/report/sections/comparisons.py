"""The pairs of methods that a study compares across its data sets."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from rrlearn.study.analysis.comparisons import Effect
from rrlearn.study.analysis.findings import Findings
from rrlearn.study.analysis.results import Subset
from rrlearn.study.report import effects
from rrlearn.study.report.blocks import Block, Caution, Folded, Heading, Points, ReportTable
from rrlearn.study.report.sections.coverage import dropped_pairs
from rrlearn.study.report.words import Words, opening
from rrlearn.study.stats.effects import MIN_DATASETS
from rrlearn.study.stats.intervals import ALPHA
from rrlearn.study.stats.verdicts import Outcome

VERDICTS = {
    "Better or worse:": f"the 95 % interval excludes 1, and the corrected p is below {ALPHA}.",
    "Equivalent:": "the 90 % interval lies within 0.9 to 1.111. If the first rule holds too, the "
    "method is slightly better or worse.",
    "Undecided:": f"neither rule holds, or there are fewer than {MIN_DATASETS} data sets. That "
    "means too little evidence, and not that the two are equal.",
}
UNLIKE = (
    "{first:method} against {second:method} does not compare like with like: {unlike}. That alone "
    "may explain a difference."
)


def in_other_metrics(findings: Findings) -> Iterator[tuple[str, pd.DataFrame, Words]]:
    """Yield each other metric that judges some named pairs, with their table and its words."""
    if len(findings.comparisons.in_other_metrics):
        for metric, table in findings.comparisons.in_other_metrics.groupby("metric", sort=False):
            yield metric, table, Words(replace(findings.study, metric=metric))


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Show the pairs that the study named, and each learner's round robin and one against all."""
    named = findings.comparisons.named
    learners = findings.comparisons.by_learner
    tables = _with_dropped_pairs(findings)
    if not tables and learners.empty:
        return
    yield (
        f"On each data set, a comparison divides one method's {words.loss} by another's. The "
        "typical ratio is the Hodges–Lehmann estimate of those, which no single data set can "
        "swing. The geometric mean is a second summary, on which no verdict rests. These rules "
        "give the verdicts:"
    )
    yield Points(VERDICTS)
    for metric, table in tables.items():
        if metric == findings.study.metric:
            yield from _named("comparisons", table, words)
        else:
            own_words = Words(replace(findings.study, metric=metric))
            blocks = _named(f"comparisons-{metric}", table, own_words)
            yield Folded(f"By {own_words.loss}", list(blocks))
    if len(learners):
        title = "Round robin against one against all, for each learner"
        if len(named) and len(learners.merge(named[["first", "second"]])) > len(learners) / 2:
            yield Folded(title, [*_ladder(learners, words)])
        else:
            yield Heading(title)
            yield from _ladder(learners, words)
    if len(named):
        yield from _sensitivity(findings, words)
    if len(findings.comparisons.by_repeat):
        yield _repeats(effects.of_pairs(findings.comparisons.by_repeat, words))


def _with_dropped_pairs(findings: Findings) -> dict[str, pd.DataFrame]:
    """Give each metric's table of the named pairs. One that could not be compared keeps its row."""
    study = findings.study
    primary = list(map(study.with_metric, study.comparisons))
    blank = {"verdict": Outcome.UNDECIDED, "n_datasets": 0, "sensitivity": "", "unlike": ""}
    dropped = [
        pair._asdict() | blank | {"each": [], "primary": pair in primary, "dropped": reason}
        for pair, reason in dropped_pairs(findings).items()
    ]
    tested = [findings.comparisons.named, findings.comparisons.in_other_metrics]
    rows = [row for table in tested for row in table.to_dict("records")] + dropped
    table = pd.DataFrame(rows, columns=[*Effect._fields, "unlike", "primary", "dropped"])
    return dict(list(table.groupby("metric", sort=False)))


def evidence(
    name: str, caption: str, table: pd.DataFrame, words: Words, **more: str
) -> Iterator[Block]:
    """Show the figure and the table of some `Effect`s. Each keyword adds a column."""
    columns = {
        "Comparison": "{label}",
        "The first is": "{verdict}{footnote}",
        **effects.BOTH_INTERVALS,
        "Corrected p": "{holm_p:p}",
        "Won, tied, lost": "{wins:g}, {ties:g}, {losses:g}",
        "Geometric mean": "{geometric_mean:.3f}",
        **more,
    }
    caption = f"The first method's {words.loss} over the second's. {caption}"
    shown = ReportTable(name, caption, effects.of_pairs(table, words), columns)
    return effects.evidence(shown, f"ratio of {words.loss}")


def _named(name: str, table: pd.DataFrame, words: Words) -> Iterator[Block]:
    caption = "The study named these comparisons beforehand."
    more = {}
    roles = np.where(table["primary"], "primary", "secondary")
    table = table.assign(alike=table["unlike"] == "", role=roles)
    if not table["primary"].all():
        more["Role"] = "{role}"
        caption += " The primary ones share one correction, and the others share another."
    if table["n_datasets"].nunique() > 1:
        more["Sets (their classes)"] = "{n_datasets}| ({fewest_classes:,g}–{most_classes:,g})"
    if not table["alike"].all():  # in the table itself, since that goes into papers alone
        more["Alike"] = "{alike:yes}"
        caption += " Alike means the same encoding of the columns, and the same effort in tuning."
    yield from evidence(name, caption, table, words, **more)
    for row in table[~table["alike"]].to_dict("records"):
        yield Caution(opening(words(UNLIKE, row)))


def _ladder(learners: pd.DataFrame, words: Words) -> Iterator[Block]:
    caption = (
        f"Weakness is the learner's {words.loss} over that of all these learners, on the data sets "
        "that they share. The correlation is that of the pairwise models' errors, and Rifkin and "
        "Klautau expect the gain to fade as it grows. A comparison that the study did not name is "
        "exploratory, and has no correction."
    )
    more = {"Weakness": "{weakness:.2f}", "Correlation": "{error_correlation:.2f}"}
    return evidence("ladder", caption, learners, words, **more)


def _sensitivity(findings: Findings, words: Words) -> Iterator[Block]:
    named = findings.comparisons.named[["first", "second", "n_datasets"]]
    table = named.merge(
        findings.comparisons.by_subset, on=["first", "second"], suffixes=("_in_all", "")
    )
    is_check = ~table["subset"].isin([Subset.FEW_CLASSES, Subset.MANY_CLASSES])
    table = table[is_check & (table["n_datasets"] != table["n_datasets_in_all"])]
    if table.empty:
        return
    caption = (
        "Each comparison, judged again on another choice of data sets. It was also judged without "
        "each data set in turn. A § above marks each verdict that changes."
    )
    columns = {"Comparison": "{label}", "Judged": "{subset}", **effects.ON_A_SUBSET}
    table = effects.of_pairs(table, words)
    yield Folded("On other data sets", [ReportTable("sensitivity", caption, table, columns)])


def _repeats(table: pd.DataFrame) -> Folded:
    ratios = table.groupby(["first", "second"])["typical"]
    spread = (ratios.max() - ratios.min()).max()
    caption = f"Each repeat alone. New folds move a typical ratio by up to {spread:.3f}."
    columns = {"Comparison": "{label}", "Repeat": "{repeat}", **effects.TYPICAL}
    return Folded("From one repeat to the next", [ReportTable("repeats", caption, table, columns)])
