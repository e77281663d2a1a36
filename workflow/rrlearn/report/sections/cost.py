"""What training and prediction cost, and the theory of that cost."""

from collections.abc import Iterator

import pandas as pd

from rrlearn.analysis.findings import DOUBLE, ONE_VS_ALL, ORDERED, Findings
from rrlearn.analysis.published import read_published
from rrlearn.analysis.results import DONE, KEY
from rrlearn.report.blocks import SET, Block, Chart, Folded, Heading, Table
from rrlearn.report.drawing import MARKERS, canvas, colour, plain_log_ticks
from rrlearn.report.words import Words, listed


def section(found: Findings, words: Words) -> Iterator[Block]:
    if found.recommendation:
        return
    done = found.results[
        (found.results["status"] == DONE) & (found.results["decoder"] == "default")
    ]
    main = done.merge(found.sets.loc[found.sets["main"], KEY])
    totals = (
        (main if len(main) else done)
        .groupby("arm", sort=False)
        .agg(
            sets=("arm", "size"),
            models=("models", "mean"),
            fit_cpu_s=("fit_cpu_s", "sum"),
            predict_cpu_s=("predict_cpu_s", "sum"),
        )
    )
    caption = (
        "CPU seconds for one repeat, summed over folds and data sets. Fitting includes preparing "
        "each fold and tuning, but not start-up or compilation. Jobs may have run on different "
        "machines, so take these as a guide."
    )
    columns = {"Method": "{arm:method}", "Sets": "{sets}", "Models a fit": "{models:,.0f}"}
    columns |= {"Fitting": "{fit_cpu_s:,.2f}", "Predicting": "{predict_cpu_s:,.2f}"}
    yield Table("cost", caption, totals.reset_index(), columns)
    if "training_s" in found.probes:
        yield Heading("Training time, within one job")
        yield _training_ratios(found.probes.dropna(subset="training_s"))
    if len(found.penalties):
        yield Heading("The cost of more classes")
        yield from _penalties(found.penalties, words)


def _training_ratios(probes: pd.DataFrame) -> Table:
    seconds = probes.pivot(index=KEY, columns="arm", values="training_s")
    table = pd.DataFrame(
        {
            "double_round_robin_ms": 1000 * seconds[DOUBLE],
            "prepare_ms": 1000 * probes.groupby(KEY)["prepare_s"].first(),
            "to_one_vs_all": seconds[DOUBLE] / seconds[ONE_VS_ALL],
            "to_ordered": seconds[DOUBLE] / seconds[ORDERED],
        }
    ).join(read_published("F", "runtime").add_prefix("published_"))
    caption = (
        "The paper's Table 3: the CPU time of RIPPER's double round robin for one fold, and its "
        "ratio to the other two, with the published ratio in brackets. All three share one "
        "preparation of the fold, which is shown apart and is not in the ratios."
    )
    columns = {
        "Data set": SET,
        "Fitting, ms": "{double_round_robin_ms:.1f}",
        "Preparing, ms": "{prepare_ms:.1f}",
        "To one against all": "{to_one_vs_all:.2f}| ({published_to_one_vs_all:.2f})",
        "To ordered": "{to_ordered:.2f}| ({published_to_ordered:.2f})",
    }
    return Table("training-time", caption, table.reset_index(), columns)


def _penalties(table: pd.DataFrame, words: Words) -> Iterator[Block]:
    learners = list(table.groupby("learner", sort=False))
    figure, panels = canvas(3.6, len(learners), sharey=True)
    exponents, cheaper = [], []
    for panel, (learner, own) in zip(panels, learners, strict=True):
        for marker, (arm, line) in zip(MARKERS, own.groupby("arm", sort=False), strict=False):
            label = words.part(arm.split(".")[1]) if panel is panels[0] else None
            panel.plot(line["classes"], line["theory"], color=colour(arm), linewidth=1)
            panel.plot(line["classes"], line["penalty"], marker, color=colour(arm), label=label)
        seconds = own.pivot(index="classes", columns="arm", values="seconds")
        saves = seconds[f"{learner}.round_robin.none"] < seconds[f"{learner}.one_vs_all.none"]
        cheaper.append(f"{saves.sum()} for {words.learner(arm)}")
        exponents.append(words("{exponent:.2f} for {arm:learner}", own.iloc[0]))
        panel.set(xscale="log", yscale="log", xlabel="classes", title=f"p = {exponents[-1]}")
        plain_log_ticks(panel.xaxis)
    plain_log_ticks(panels[0].yaxis)
    panels[0].set_ylabel("class penalty")
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    yield (
        f"One binary fit on n rows takes time in proportion to n^p, with p = {listed(exponents)}. "
        f"Of the {table['classes'].nunique()} numbers of classes tried, a single round robin is "
        f"cheaper than one against all at {listed(cheaper)}."
    )
    caption = (
        f"The class penalty: the time of all of a binarization's fits over that of one binary fit "
        f"on all {table['rows'].max():,} rows, on synthetic classes of equal size. Marks are "
        "measured in one job; lines are the theory at the fitted p. Preparing the bins or the Gram "
        "matrix is not counted. The theory takes all binary problems to be equally hard, whereas "
        "the reference fit splits the classes into two mixed halves. The SVM's single round robin "
        "is one call to libsvm, while the others pay for a call with each model."
    )
    yield Chart("class-penalty", caption, figure)
    columns = {
        "Learner": "{arm:learner}",
        "Classes": "{classes}",
        "": "{penalty:.2f} ({theory:.2f})",
    }
    named = table.assign(binarization=table["arm"].str.split(".").str[1])
    caption = "The measured class penalty, with the theory's in brackets."
    yield Folded(
        "The penalties", [Table("class-penalty", caption, named, columns, "{binarization:part}")]
    )
