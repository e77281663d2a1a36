"""The comparisons that the study names beforehand."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from rrlearn.analysis.findings import Findings
from rrlearn.analysis.traits import Subset
from rrlearn.data.splitters import Unit
from rrlearn.report.blocks import (
    DATASET_NAME,
    PAIR,
    RECORD,
    TYPICAL,
    Block,
    Caution,
    Folded,
    Heading,
    ReportTable,
)
from rrlearn.report.plain import Row
from rrlearn.report.reservations import reservations, with_reservations
from rrlearn.report.words import Words, counted, opening
from rrlearn.stats.effects import MIN_DATASETS
from rrlearn.stats.intervals import ALPHA
from rrlearn.stats.verdicts import Outcome

UNLIKE = (
    "{first:method} against {second:method} does not compare like with like: {unlike}. That alone "
    "may explain a difference."
)
ENDINGS = {
    Outcome.BETTER: "so it is better",
    Outcome.BETTER_BY_LITTLE: "so it is better, but by under a tenth",
    Outcome.EQUIVALENT: "so the two are equivalent",
    Outcome.WORSE_BY_LITTLE: "so it is worse, but by under a tenth",
    Outcome.WORSE: "so it is worse",
    Outcome.UNDECIDED: "which does not settle it",
}
CHECKS = {
    Subset.INDEPENDENT_ROWS: "Independent rows",
    Subset.FEATURES: "Features only",
    Subset.ONE_PER_FAMILY: "One set a family",
    Subset.WITH_EXTRA: "With the extra sets",
}


def sentences(comparison: Row, words: Words) -> list[str]:
    """How often the first method wins, by how much, and how firm that is."""
    wins = (
        f"{words.method(comparison['first'])} has less {words.loss} than "
        f"{words.method(comparison['second'])} on {comparison['wins']} of "
        f"{counted(comparison['n_datasets'], 'data set')}."
    )
    size = f"The typical ratio is {_typical(comparison)}"
    if comparison["n_datasets"] < MIN_DATASETS:
        size += f", but a verdict takes {MIN_DATASETS} data sets."
    else:
        size += f", {ENDINGS[comparison['verdict']]}."
    return list(filter(None, [opening(wins), size, reservations(comparison)]))


def _typical(comparison: Row) -> str:
    """The typical ratio with its interval, and with Holm's p where that overrules the interval."""
    ratio, low, high = (comparison[name] for name in ("typical", "typical_low", "typical_high"))
    if pd.isna(low):
        return f"{ratio:.2f}"
    certainty = f"95 % interval {low:.2f} to {high:.2f}"
    if not low <= 1 <= high and comparison["holm_p"] >= ALPHA:
        certainty += f", but Holm's p is {comparison['holm_p']:.2f}"
    return f"{ratio:.2f} ({certainty})"


def summary(
    name: str, caption: str, table: pd.DataFrame, words: Words, **more: str
) -> Iterator[Block]:
    """A table of `Effect`s. Each keyword adds a column."""
    unit = ", points" if words.metric.is_share else ""
    columns = {
        "Comparison": PAIR,
        "The first is": "{verdict}",
        "Typical ratio": TYPICAL,
        **more,
        "Wins, ties, losses": RECORD,
        f"Difference{unit}": "{difference:+.2f}",
        "Geometric mean": "{geometric_mean:.3f}| [{geometric_low:.3f}, {geometric_high:.3f}]",
    }
    yield from with_reservations(ReportTable(name, caption, table, columns))


def cautions(table: pd.DataFrame, words: Words) -> Iterator[Caution]:
    """One for each of these named comparisons that does not compare like with like."""
    for row in table.to_dict("records"):
        if row["unlike"]:
            yield Caution(opening(words(UNLIKE, row)))


def in_other_metrics(findings: Findings) -> Iterator[tuple[str, pd.DataFrame, Words]]:
    """Each other metric that judges some named pairs, with their table and its words."""
    if len(findings.in_other_metrics):
        for metric, table in findings.in_other_metrics.groupby("metric", sort=False):
            yield metric, table, Words(replace(findings.study, metric=metric))


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """The named pairs across the data sets, on each and on each repeat."""
    if len(findings.comparisons):
        yield from _across_datasets(findings.comparisons, words)
    for metric, table, own_words in in_other_metrics(findings):
        caption = (
            f"The comparisons that the study named with {own_words.loss} as their metric. Each "
            "shares the correction of its role with the study's other comparisons."
        )
        more = {"Holm p": "{holm_p:p}", "Role": "{primary:role}"}
        yield from summary(f"comparisons-{metric}", caption, table, own_words, **more)
        yield from cautions(table, own_words)
    if len(findings.comparisons):
        yield from _sensitivity(findings)
    by_loss = words.metric.needs_probabilities
    on_each = findings.on_whole(findings.loss_by_dataset if by_loss else findings.by_dataset)
    pairs = on_each.groupby(["first", "second"], sort=False)
    if len(pairs):
        yield Heading("On each data set")
    for number, (_, tests) in enumerate(pairs, 1):
        title = words(PAIR, tests.iloc[0])
        table = (_loss_tests if by_loss else _tests)(f"tests-{number}", tests, words)
        yield Folded(opening(title), [table])
    if len(findings.by_repeat):
        yield from _repeats(findings.by_repeat)


def _across_datasets(table: pd.DataFrame, words: Words) -> Iterator[Block]:
    yield (
        "The study named the comparisons in the next table beforehand. Any other comparison in "
        "this report is exploratory, unless it tests one of the papers' claims."
    )
    caption = (
        f"The first method's {words.loss} over the second's, with 95 % intervals. The typical "
        "ratio is the Hodges–Lehmann estimate, which no single data set can swing. Better or worse "
        f"needs an interval without 1, and Wilcoxon's p below {ALPHA} after Holm's correction for "
        "the number of comparisons. Equivalent means that the 90 % interval lies within 0.9 to "
        "1/0.9. Undecided means too little evidence, not equality. The geometric mean is a second "
        "measure of the same ratios, which Fürnkranz used. No verdict rests on it."
    )
    more = {"Holm p": "{holm_p:p}"}
    table = table.assign(alike=table["unlike"] == "")
    if not table["primary"].all():
        more["Role"] = "{primary:role}"
        caption += " The primary comparisons share one correction, and the others share another."
    if not table["alike"].all():  # in the table itself, since that goes into papers alone
        more["Alike"] = "{alike:yes}"
        caption += " Alike means the same encoding of the columns, and the same tuning budget."
    yield from summary("comparisons", caption, table, words, **more)
    yield from cautions(table, words)


def _sensitivity(findings: Findings) -> Iterator[Block]:
    named = findings.comparisons[["first", "second", "n_datasets", "verdict", "sensitivity"]]
    named = named[named["n_datasets"] > MIN_DATASETS]
    if named.empty:
        return
    yield Heading("Do the verdicts hang on the choice of data sets?")
    yield (
        "Each comparison was judged again on the choices of data sets below, and without each data "
        f"set in turn. The verdict of {named['sensitivity'].astype(bool).sum()} of the "
        f"{len(named)} changes in at least one of these checks."
    )
    table = named.add_prefix("all_").merge(
        findings.by_subset, left_on=["all_first", "all_second"], right_on=["first", "second"]
    )
    table = table[table["subset"].isin(CHECKS) & (table["n_datasets"] != table["all_n_datasets"])]
    if table.empty:
        return
    caption = (
        "The typical ratio with its 95 % interval, the verdict, and the number of data sets. "
        "Independent rows leaves out the data sets with groups or mostly repeated rows. Features "
        "only leaves out those of pixels, words, signals or games."
    )
    if (table["subset"] == Subset.ONE_PER_FAMILY).any():
        caption += " The data sets of a family share their rows."
    columns = {
        "Comparison": PAIR,
        "On all": "{all_verdict}",
        "": TYPICAL + "|, {verdict} ({n_datasets})",
    }
    table = table.drop(columns=["all_first", "all_second"]).assign(
        check=table["subset"].map(CHECKS)
    )
    yield ReportTable("sensitivity", caption, table, columns, across="{check}")


def _tests(name: str, tests: pd.DataFrame, words: Words) -> ReportTable:
    first, second = map(words.method, tests[["first", "second"]].iloc[0])
    caption = (
        "Error in % on the first repeat. The difference has its 90 % bootstrap interval; "
        "equivalent means within ± 1 point. Otherwise better or worse needs McNemar's p "
        f"below {ALPHA}. Agreement is the share of equal predictions. "
        "McNemar's exact test covers the choice of test rows but not of training rows. The "
        "corrected t-test covers both, over all folds of all repeats."
    )
    if (tests["unit"] != Unit.ROW).any():
        caption += (
            " Where the folds are by group or by time, the interval and McNemar's p give way to "
            "Student's over the groups or periods, if those are less sure."
        )
    columns = {
        "Data set": DATASET_NAME,
        "A is": "{outcome}",
        f"A: {first}": "{first_pct:.2f}",
        f"B: {second}": "{second_pct:.2f}",
        "A − B": "{difference_pct:+.2f} [{low90_pct:+.2f}, {high90_pct:+.2f}]",
        "Agreement": "{agreement_pct:.1f}",
        "McNemar p": "{mcnemar_p:p}",
        "Corrected t p": "{corrected_t_p:p}| {note}",
    }
    return ReportTable(name, caption, tests, columns)


def _loss_tests(name: str, tests: pd.DataFrame, words: Words) -> ReportTable:
    first, second = map(words.method, tests[["first", "second"]].iloc[0])
    caption = opening(
        f"{words.loss} on the first repeat. The difference has Student's 90 % interval, over the "
        "test rows, or over their groups or periods. Equivalent means within a tenth of B's loss. "
        f"Otherwise better or worse needs the paired t-test's p below {ALPHA}. The corrected "
        "t-test also covers the choice of training rows, over all folds of all repeats."
    )
    columns = {
        "Data set": DATASET_NAME,
        "A is": "{outcome}",
        f"A: {first}": "{first_loss:.3f}",
        f"B: {second}": "{second_loss:.3f}",
        "A − B": "{difference:+.3f}| [{low90:+.3f}, {high90:+.3f}]",
        "Paired t p": "{p:p}",
        "Corrected t p": "{corrected_t_p:p}",
    }
    return ReportTable(name, caption, tests, columns)


def _repeats(table: pd.DataFrame) -> Iterator[Block]:
    ratios = table.groupby(["first", "second"])["typical"]
    spreads = ratios.max() - ratios.min()
    yield Heading("From one repeat to the next")
    yield f"New folds move a typical ratio by up to {spreads.max():.3f}."
    caption = "Each comparison's typical ratio on each repeat of the cross-validation alone."
    columns = {"Comparison": PAIR, "": TYPICAL}
    yield ReportTable("repeats", caption, table, columns, across="Repeat {repeat}")
