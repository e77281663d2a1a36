"""Whether round robin helps where boosting and bagging do."""

from collections.abc import Iterator

import seaborn as sns

from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import SET, Block, Chart, Folded, Table
from rrlearn.report.drawing import COLOURS, canvas
from rrlearn.report.words import Words, listed

PANELS = ("boosting", "bagging", "classes")


def section(found: Findings, words: Words) -> Iterator[Block]:
    if (table := found.correlations).empty:
        return
    named_table = table.replace("round_robin", "round robin")
    clear = named_table[(table["low"] > 0) | (table["high"] < 0)].to_dict("records")
    named = listed(words("{x} and {y} for {baseline:learner} (r = {r:.2f})", x) for x in clear)
    if clear:
        yield f"Across data sets, these correlations are clear: {named}."
    else:
        yield "Across data sets, no correlation is clear: each interval includes 0."
    for baseline, own in table[table["x"] == "round_robin"].groupby("baseline", sort=False):
        if len(own) > 1:
            yield _scatter(found, words, baseline, [x for x in PANELS if x in set(own["y"])])
    caption = (
        "Pearson's correlation across data sets, with Fisher's 95 % interval. A gain is the ratio "
        f"of {words.loss} to the baseline's. Two such ratios share their denominator, which alone "
        "makes them correlate a little."
    )
    columns = {
        "Baseline": "{baseline:method}",
        "Between": "{x} and {y}",
        "Sets": "{sets}",
        "r": "{r:.2f} [{low:.2f}, {high:.2f}]",
        "r²": "{r2:.2f} [{r2_low:.2f}, {r2_high:.2f}]",
    }
    yield Table("correlations", caption, named_table, columns)
    columns = {"Baseline": "{baseline:method}", "Data set": SET, "Classes": "{classes}"}
    columns |= {
        "Round robin": "{round_robin:.3f}",
        "Boosting": "{boosting:.3f}",
        "Bagging": "{bagging:.3f}",
    }
    caption = f"Each remedy's {words.loss} over the baseline's. Below 1 it helps."
    yield Folded("The gain on each data set", [Table("gains", caption, found.gains, columns)])


def _scatter(found: Findings, words: Words, baseline: str, others: list[str]) -> Chart:
    own = found.gains[found.gains["baseline"] == baseline]
    figure, panels = canvas(2.7, len(others), sharey=True)
    learner, binarization, _ = baseline.split(".")
    shade = COLOURS["double_round_robin" if binarization == "ordered" else "round_robin"]
    for panel, other in zip(panels, others, strict=True):
        sns.regplot(own, x=other, y="round_robin", ci=None, color=shade, ax=panel)
        panel.set(xlabel="classes" if other == "classes" else f"ratio of {other}", ylabel="")
    panels[0].set_ylabel("ratio of round robin")
    caption = (
        "Each dot is a data set, and the line is the least-squares fit. Ratios are of "
        f"{words.loss} "
        f"to that of {words.method(baseline)}, so lower is a larger gain."
    )
    return Chart(f"gains-{learner}-{binarization}", caption, figure)
