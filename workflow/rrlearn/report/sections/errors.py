"""Each method's error on each data set, beside the published one."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rrlearn.analysis.findings import DOUBLE, ORDERED, STRICT, Findings
from rrlearn.analysis.published import read_published
from rrlearn.analysis.results import DONE, KEY
from rrlearn.report.blocks import RATIO, SET, Block, Folded, Heading, Table
from rrlearn.report.sections.comparisons import SUMMARY, sentence
from rrlearn.report.words import Words, listed

MAX_COLUMNS = 6
CELL = "{error_pct:.2f}|{mark}| ({published_pct:.2f})| {problem}"


def section(found: Findings, words: Words) -> Iterator[Block]:
    if found.recommendation:
        return
    table = found.results.merge(
        found.published[[*KEY, "arm", "published_pct", "beyond_noise"]], "left"
    )
    table["mark"] = np.where(table["beyond_noise"].eq(True), "†", "")
    table["problem"] = table["status"].where(table["status"] != DONE)
    table = table[[*KEY, "arm", "error_pct", "published_pct", "mark", "problem"]]
    if len(found.published):
        beyond = int(found.published["beyond_noise"].sum())
        yield (
            f"{len(found.published)} of these error rates have been published, and {beyond} of "
            "them differ from ours by more than sampling noise."
        )
    if excluded := found.study["excluded"]:
        yield f"Not run: {listed(name.replace(':holdout', ' (hold-out)') for name in excluded)}."
    caption = "Error in %, averaged over the repeats." + bool(len(found.published)) * (
        " The published rate is in brackets, and † marks a gap beyond the 95 % interval for two "
        "samples of that size. C4.5 stands beside the paper's C5.0."
    )
    for number, arms in enumerate(
        _column_groups([x for x in table["arm"].unique() if "/" not in x]), 1
    ):
        own = table[table["arm"].isin(arms)]
        yield Table(f"errors-{number}", caption, own, {"Data set": SET, "": CELL}, "{arm:method}")
    yield Folded("With intervals, other metrics and all decoders", [all_metrics(found.results)])
    if len(found.fidelity):
        caption = (
            "How close each method comes to the papers: the geometric mean of measured over "
            "published error, with its 95 % interval."
        )
        columns = {"Method": "{arm:method}", "Sets": "{sets}", "Measured / published": RATIO}
        yield Table(
            "fidelity", caption, found.fidelity, columns | {"Beyond noise": "{beyond_noise}"}
        )
    if "F" in found.study["claims"]:
        yield from _marks(found)
    if len(found.strict):
        yield from _strict(found, words)


def all_metrics(results: pd.DataFrame) -> Table:
    caption = (
        "All metrics, in % but for log loss. The error has Wilson's 95 % interval, which covers "
        "the choice of test rows alone. Log loss is fair only to real probabilities, which shares "
        "of votes are not."
    )
    columns = {
        "Data set": SET,
        "Method": "{arm:method}",
        "Error": "{error_pct:.2f} [{error_low_pct:.2f}, {error_high_pct:.2f}]",
        "Balanced accuracy": "{balanced_accuracy_pct:.2f}",
        "Macro-F1": "{macro_f1_pct:.2f}",
        "Log loss": "{log_loss:.3f}",
    }
    names = ["error", "error_low", "error_high", "balanced_accuracy", "macro_f1"]
    table = results[[*KEY, "arm", *(f"{name}_pct" for name in names), "log_loss"]]
    return Table("metrics", caption, table, columns)


def _column_groups(arms: list[str]) -> list[list[str]]:
    """Tables narrow enough to print, which keep a learner's methods together where they can."""
    groups: list[list[str]] = []
    for _, own in pd.Series(arms).groupby(lambda at: arms[at].partition(".")[0], sort=False):
        for part in np.array_split(own.to_numpy(), -(-len(own) // MAX_COLUMNS)):
            if not groups or len(groups[-1]) + len(part) > MAX_COLUMNS:
                groups.append([])
            groups[-1] += list(part)
    return groups


def _marks(found: Findings) -> Iterator[Block]:
    if len(tests := found.tests):
        tests = tests[(tests["first"] == DOUBLE) & (tests["second"] == ORDERED)]
        tests = tests.merge(read_published("F", "mcnemar").reset_index())
    if len(tests):
        strength = (tests["mcnemar_p"] < 0.05).astype(int) + (tests["mcnemar_p"] < 0.01)
        signs = np.where(tests["difference_pct"] < 0, "+", "−")
        tests["measured"] = [sign * n or "=" for sign, n in zip(signs, strength, strict=True)]
        caption = (
            "McNemar's marks for RIPPER's double round robin against its ordered mode: ++ is "
            "better "
            "at p < 0.01, + at p < 0.05, − is worse, and = is no significant difference."
        )
        columns = {
            "Data set": SET,
            "p": "{mcnemar_p:p}",
            "Measured": "{measured}",
            "Published": "{mark}",
        }
        yield Table("mcnemar", caption, tests[[*KEY, "mcnemar_p", "measured", "mark"]], columns)


def _strict(found: Findings, words: Words) -> Iterator[Block]:
    yield Heading("Two readings of “ordered”")
    yield (
        "The paper defines ordered binarization with only the later classes as negatives, but its "
        "figures come from RIPPER's own mode, which keeps the rows that no rule covers. "
        + " ".join(sentence(row, words) for row in found.strict.to_dict("records"))
    )
    errors = found.results.pivot(index=KEY, columns="arm", values="error_pct")
    errors = errors.reindex(columns=[ORDERED, STRICT, DOUBLE]).dropna()
    if len(errors):
        key = (errors[ORDERED] - errors[STRICT]).abs().idxmax()
        ordered, strict, double = errors.loc[key]
        yield (
            f"The two differ most on {key[0]}{words.protocol(key[1])}: {ordered:.1f} % error in "
            f"RIPPER's mode and {strict:.1f} % by the definition, against {double:.1f} % for the "
            "double round robin."
        )
    caption = "Geometric means of the error ratios, with 95 % intervals."
    yield Table("ordered", caption, found.strict.drop(columns=["wilcoxon_p", "holm_p"]), SUMMARY)
