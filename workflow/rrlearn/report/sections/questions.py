"""The eight open questions, each with a sentence, a figure and intervals."""

from collections.abc import Iterator

import pandas as pd
import seaborn as sns

from rrlearn.analysis.claims import read_claims
from rrlearn.analysis.findings import DOUBLE, ONE_VS_ALL, Findings
from rrlearn.analysis.results import KEY, TOP_K
from rrlearn.analysis.verdicts import NOT_RUN
from rrlearn.report import charts
from rrlearn.report.blocks import SET, Block, Chart, Folded, Heading, Table
from rrlearn.report.drawing import COLOURS, GREY, MARKERS, canvas, colour, plain_log_ticks, rows
from rrlearn.report.sections.claims import shown, verdict_table
from rrlearn.report.words import Words, listed, opening

ANSWER = "{comparison}| at {measured:.2f}| [{low:.2f}, {high:.2f}]"
TOURNAMENTS = ["vote", "qweighted", "swiss", "knockout", "dag"]


def section(found: Findings, words: Words) -> Iterator[Block]:
    answers = shown(found, "Q")
    for (claim, text), own in answers[answers["verdict"] != NOT_RUN].groupby(["claim", "text"]):
        yield Heading(f"{claim}. {text}")
        parts = [
            f"{opening(verdict)} for {listed(words(ANSWER, x) for x in part.to_dict('records'))}."
            for verdict, part in sorted(own.groupby("verdict"), reverse=True)
        ]
        yield f"{' '.join(parts)} Each figure is {own['measure'].iloc[0]}."
        arms = {x["what"]: x["ratio"][0] for x in read_claims()[claim]["figures"]}
        colours = [colour(arms[name]) for name in own["comparison"]]
        table = own.rename(columns={"measured": "ratio"})
        meaning = "inside the band" if (own["level"] == 90).all() else "left of 1"
        caption = f"{charts.HOW_TO_READ} The answer is yes where the interval lies {meaning}."
        yield Chart(
            claim.lower(), caption, charts.forest(own["comparison"], colours, table, "ratio")
        )
        if claim in DETAILS:
            yield from DETAILS[claim](found, words)
    if len(answers):
        yield Heading("All the answers")
        yield from verdict_table("claims-q", "The open questions", answers)


def calibration(found: Findings, words: Words) -> Chart:
    figure, (panel,) = canvas(4.0)
    panel.plot([0, 1], [0, 1], color=GREY, linewidth=0.8)
    lines = zip(
        found.calibration.groupby("arm", sort=False), MARKERS, ("-", "--", ":", "-."), strict=False
    )
    for (arm, own), marker, dashes in lines:
        style: dict = {"marker": marker, "linestyle": dashes, "color": colour(arm)}
        panel.plot(own["probability"], own["right"], label=words.method(arm), **style)
    panel.set(xlabel="probability given to the predicted class", ylabel="share that is right")
    figure.legend(loc="outside lower center", frameon=False)
    caption = (
        "Calibration, over all test rows. On the diagonal, probabilities mean what they say; above "
        "it they are too modest, and below it too bold."
    )
    return Chart("calibration", caption, figure)


def _means(found: Findings, arms: list[str], quantities: list[str]) -> pd.DataFrame:
    own = found.results.merge(found.sets.loc[found.sets["main"], KEY])
    return own.groupby("arm")[quantities].mean().reindex(arms).dropna(how="all").reset_index()


def _decoders(found: Findings, words: Words) -> Iterator[Block]:
    arms = [arm for arm in found.results["arm"].unique() if arm.startswith(DOUBLE)]
    table = _means(found, arms, ["error_pct", "log_loss"])
    caption = (
        "Means over the data sets. Shares of votes make poor probabilities, and so a high log loss."
    )
    columns = {
        "Decoder": "{arm:method}",
        "Error, %": "{error_pct:.2f}",
        "Log loss": "{log_loss:.3f}",
    }
    yield Table("decoders", caption, table, columns)
    if len(found.calibration):
        yield calibration(found, words)


def _tournaments(found: Findings, words: Words) -> Iterator[Block]:
    quantities = ["error_pct", "evaluations_per_row", "predict_cpu_s"]
    table = _means(found, [f"{DOUBLE}/{name}" for name in TOURNAMENTS], quantities)
    figure, panels = rows([words.part(arm.partition("/")[2]) for arm in table["arm"]], 3)
    titles = ("error, %", "models asked a row", "CPU seconds")
    for panel, quantity, title in zip(panels, quantities, titles, strict=True):
        panel.barh(range(len(table)), table[quantity], 0.6, color=colour(DOUBLE))
        panel.set_xlabel(title)
    caption = (
        "Error beside the work of predicting, as means over the data sets, with times from one "
        "job. A match of a double round robin asks two models."
    )
    yield Chart("tournaments", caption, figure)
    each = found.results.loc[
        found.results["arm"].isin(table["arm"]), [*KEY, "decoder", *quantities]
    ]
    caption = "Error in %, with the models asked a row and the CPU seconds in brackets."
    columns = {
        "Data set": SET,
        "": "{error_pct:.2f} ({evaluations_per_row:.0f}; {predict_cpu_s:.3f})",
    }
    yield Folded(
        "On each data set", [Table("tournaments", caption, each, columns, "{decoder:part}")]
    )


def _rankings(found: Findings, words: Words) -> Iterator[Block]:
    arms = [DOUBLE, f"{DOUBLE}/wu_lin_weng", ONE_VS_ALL, "majority.native.none"]
    tops = {f"In the top {k}": f"top{k}_pct" for k in TOP_K}
    caption = (
        "How often, in %, the true class is among the first few, and its mean rank, as means over "
        "the data sets. Tied classes share their places. The majority class ranks by class size."
    )
    columns = {"Method": "{arm:method}"} | {title: f"{{{x}:.1f}}" for title, x in tops.items()}
    table = _means(found, arms, [*tops.values(), "mean_rank"])
    yield Table("rankings", caption, table, columns | {"Mean rank": "{mean_rank:.2f}"})


def _small_classes(found: Findings, words: Words) -> Iterator[Block]:
    if len(table := found.recall_changes):
        figure, (panel,) = canvas(3.0)
        panel.axhline(0, color=GREY, linewidth=0.8)
        shade = COLOURS["double_round_robin"]
        sns.scatterplot(table, x="rows", y="change_pct", color=shade, alpha=0.5, ax=panel)
        panel.set(xscale="log", xlabel="rows of the class", ylabel="change in recall, points")
        plain_log_ticks(panel.xaxis)
        caption = (
            "Each dot is a class of one data set. Above 0, RIPPER's double round robin finds more "
            "of its rows than one against all does. In the ratios, a small class has under half "
            "the rows of its data set's mean class."
        )
        yield Chart("small-classes", caption, figure)
        columns = {
            "Data set": SET,
            "Class": "{class}",
            "Rows": "{rows:,}",
            "Change": "{change_pct:+.1f}",
        }
        caption = (
            "Each class's recall under the double round robin, less that under one against all."
        )
        yield Folded("Each class", [Table("small-classes", caption, table, columns)])


def _simplicity(found: Findings, words: Words) -> Iterator[Block]:
    sizes = found.results.query("decoder == 'default' and rules.notna()")
    sizes = sizes.assign(rules_each=lambda x: x["rules"] / x["models"])
    sizes = sizes.assign(conditions_each=lambda x: x["conditions"] / x["models"])
    table = sizes.groupby("arm", sort=False)[
        ["models", "rules_each", "conditions_each", "rules", "conditions"]
    ]
    columns = {
        "Method": "{arm:method}",
        "Models": "{models:,.0f}",
        "Rules a model": "{rules_each:.1f}",
        "Conditions a model": "{conditions_each:.1f}",
        "All rules": "{rules:,.0f}",
        "All conditions": "{conditions:,.0f}",
    }
    caption = (
        "The size of one fold's classifier, as means over the data sets, without default rules."
    )
    yield Table("simplicity", caption, table.mean().reset_index(), columns)


def _threads(found: Findings, words: Words) -> Iterator[Block]:
    table = found.probes.dropna(subset="two_threads_s")
    caption = (
        "One fold's fit: elapsed seconds, the best of seven, and memory in kB beyond the prepared "
        f"fold. The machine had {table['processors'].min():.0f} processors."
    )
    columns = {
        "Data set": SET,
        "Method": "{arm:method}",
        "One thread": "{one_thread_s:.4f}",
        "Two threads": "{two_threads_s:.4f}",
        "Largest model": "{largest_model_kb:,.0f}",
        "Whole fit": "{whole_fit_kb:,.0f}",
    }
    yield Folded("On each data set", [Table("threads", caption, table, columns)])


DETAILS = {
    "Q1": _decoders,
    "Q2": _tournaments,
    "Q3": _rankings,
    "Q4": _small_classes,
    "Q6": _simplicity,
    "Q7": _threads,
}
