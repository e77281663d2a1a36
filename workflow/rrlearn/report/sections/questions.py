"""The eight open questions, each with a sentence, a figure and intervals."""

from collections.abc import Iterator

import pandas as pd
import seaborn as sns

from rrlearn.analysis.claims import Claim, Family, Rule, read_claims
from rrlearn.analysis.classes import recall_changes
from rrlearn.analysis.measures import TOP_K
from rrlearn.analysis.methods import RIPPER_DOUBLE, RIPPER_ONE_VS_ALL, as_trained
from rrlearn.analysis.tables import DATASET
from rrlearn.analysis.verdicts import Verdict
from rrlearn.experiment.names import DEFAULT_DECODER, MAJORITY, MethodId
from rrlearn.report import charts
from rrlearn.report.blocks import (
    DATASET_NAME,
    METHOD_NAME,
    Block,
    Chart,
    Folded,
    Heading,
    ReportTable,
)
from rrlearn.report.drawing import GREY, canvas, colour, labelled_rows, plain_log_ticks
from rrlearn.report.findings import Findings
from rrlearn.report.sections.claims import shown_claims, verdict_table
from rrlearn.report.words import Words, decoder_label, listed, opening

ANSWER = "{comparison}| at {typical:.2f}| [{typical_low:.2f}, {typical_high:.2f}]"
TOURNAMENTS = ("vote", "qweighted", "swiss", "knockout", "dag")
PROBABILISTIC = ("weighted_vote", "hastie_tibshirani", "wu_lin_weng")  # decoders


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Each question that the study has an answer to, and then all the answers."""
    answers = shown_claims(findings, Family.QUESTIONS)
    for name, rows in answers[answers["verdict"] != Verdict.NOT_RUN].groupby("claim"):
        yield from _answer(read_claims()[name], rows, words)
        if name in DETAILS:
            yield from DETAILS[name](findings, words)
    if len(answers):
        yield Heading("All the answers")
        yield from verdict_table("claims-q", "The open questions", answers)


def _answer(question: Claim, rows: pd.DataFrame, words: Words) -> Iterator[Block]:
    yield Heading(f"{question.name}. {question.text}")
    if rows["learner"].isna().all():
        yield f"{_verdicts(rows, words)} Each figure is {question.measure}."
        yield _ratios(question, question.name.lower(), rows, "")
        return
    level, n_tests = rows[["level", "n_tests"]].iloc[0]
    yield (
        f"Each figure is {question.measure}. Trying {n_tests:.0f} decoders gives as many chances "
        f"of a false answer, so by Bonferroni's correction each has a {level:g} % interval."
    )
    for number, (learner, own) in enumerate(rows.groupby("learner", sort=False), 1):
        short = own.assign(comparison=own["comparison"].str.removesuffix(f" ({learner})"))
        yield f"{opening(str(learner))}: {_verdicts(short, words)}"
        name = question.name.lower() + ("" if number == 1 else f"-{number}")
        yield _ratios(question, name, own, f"{opening(str(learner))}. ")


def _verdicts(rows: pd.DataFrame, words: Words) -> str:
    sentences = []
    for verdict in (Verdict.YES, Verdict.NO, Verdict.INCONCLUSIVE):
        alike = rows[rows["verdict"] == verdict].to_dict("records")
        if alike:
            answers = listed((words(ANSWER, row) for row in alike), most=len(alike))
            sentences.append(f"{opening(verdict)} for {answers}.")
    sensitive = rows.loc[rows["sensitivity"] != "", "comparison"]
    if len(sensitive):
        sentences.append(f"A sensitivity check changes the answer for {listed(sensitive)}.")
    return " ".join(sentences)


def _ratios(question: Claim, name: str, rows: pd.DataFrame, title: str) -> Chart:
    checks = {check.what: check for check in question.checks}
    own = [checks[what] for what in rows["comparison"]]
    colours = [colour(check.ratio.methods[0]) for check in own]
    figure = charts.forest(list(rows["comparison"]), colours, rows, "ratio")
    where = "inside the band" if all(check.rule == Rule.AS_GOOD for check in own) else "left of 1"
    caption = f"{title}{charts.HOW_TO_READ} The answer is yes where the interval lies {where}."
    return Chart(name, caption, figure)


def _means(findings: Findings, methods: list[MethodId], quantities: list[str]) -> pd.DataFrame:
    """Over the main data sets, for those of the methods that ran."""
    means = findings.on_main(findings.results.finished).groupby("method")[quantities].mean()
    return means.reindex(methods).dropna(how="all").reset_index()


def _decoders(findings: Findings, words: Words) -> Iterator[Block]:
    methods = findings.results.methods
    trained = {check.ratio.second.method for check in read_claims()["Q1"].checks}
    decoded = [method for method in methods if as_trained(method) in trained]
    table = _means(findings, decoded, ["error_pct", "log_loss"])
    caption = (
        "Means over the data sets. Shares of votes make poor probabilities, and so a high log loss."
    )
    columns = {
        "Decoder": METHOD_NAME,
        "Error, %": "{error_pct:.2f}",
        "Log loss": "{log_loss:.3f}",
    }
    yield ReportTable("decoders", caption, table, columns)
    yield from _calibration(findings, words)


def _calibration(findings: Findings, words: Words) -> Iterator[Block]:
    """Of the first method that has a decoder for probabilities."""
    decoded = [method for method in findings.results.methods if method.decoder in PROBABILISTIC]
    if not decoded:
        return
    counts = findings.on_main(findings.calibration)
    on_main = set(counts["method"])
    variants = [decoded[0].decoded_by(name) for name in (DEFAULT_DECODER, *PROBABILISTIC)]
    methods = [method for method in variants if method in on_main]
    if methods:
        yield charts.calibration(counts, methods, words)


def _tournaments(findings: Findings, words: Words) -> Iterator[Block]:
    titles = {
        "error_pct": "error, %",
        "evaluations_per_row": "models asked a row",
        "predict_cpu_s": "CPU seconds",
    }
    methods = [RIPPER_DOUBLE.decoded_by(name) for name in TOURNAMENTS]
    means = _means(findings, methods, list(titles))
    if means.empty:
        return
    labels = [decoder_label(method.decoder) for method in means["method"]]
    figure, panels = labelled_rows(labels, len(titles))
    for panel, (quantity, title) in zip(panels, titles.items(), strict=True):
        panel.barh(range(len(means)), means[quantity], 0.6, color=colour(RIPPER_DOUBLE))
        panel.set_xlabel(title)
    caption = (
        "RIPPER's error beside the work of predicting, as means over the data sets, with times "
        "from one job. A match of a double round robin asks two models."
    )
    yield Chart("tournaments", caption, figure)

    results = findings.results.finished
    each = results.loc[results["method"].isin(means["method"]), [*DATASET, "decoder", *titles]]
    caption = "Error in %, with the models asked a row and the CPU seconds in brackets."
    columns = {
        "Data set": DATASET_NAME,
        "": "{error_pct:.2f} ({evaluations_per_row:.0f}; {predict_cpu_s:.3f})",
    }
    table = ReportTable("tournaments", caption, each, columns, across="{decoder:decoder}")
    yield Folded("On each data set", [table])


def _rankings(findings: Findings, words: Words) -> Iterator[Block]:
    methods = [RIPPER_DOUBLE, RIPPER_DOUBLE.decoded_by("wu_lin_weng"), RIPPER_ONE_VS_ALL, MAJORITY]
    quantities = [f"top{k}_pct" for k in TOP_K]
    table = _means(findings, methods, [*quantities, "mean_rank"])
    caption = (
        "How often, in %, the true class is among the first few, and its mean rank, as means over "
        "the data sets. Tied classes share their places. The majority class ranks by class size."
    )
    columns = {
        "Method": METHOD_NAME,
        **{f"In the top {k}": f"{{top{k}_pct:.1f}}" for k in TOP_K},
        "Mean rank": "{mean_rank:.2f}",
    }
    yield ReportTable("rankings", caption, table, columns)


def _small_classes(findings: Findings, words: Words) -> Iterator[Block]:
    table = recall_changes(findings.on_main(findings.recall), RIPPER_DOUBLE, RIPPER_ONE_VS_ALL)
    if table.empty:
        return
    figure, (panel,) = canvas(3.0)
    panel.axhline(0, color=GREY, linewidth=0.8)
    shade = colour(RIPPER_DOUBLE)
    sns.scatterplot(table, x="rows", y="change_pct", color=shade, alpha=0.5, ax=panel)
    panel.set(xscale="log", xlabel="rows of the class", ylabel="change in recall, points")
    plain_log_ticks(panel.xaxis)
    caption = (
        "Each dot is a class of one data set. Above 0, RIPPER's double round robin finds more "
        "of its rows than one against all does. In the ratios, a small class has under half "
        "the rows of its data set's mean class."
    )
    yield Chart("small-classes", caption, figure)

    caption = "Each class's recall under the double round robin, less that under one against all."
    columns = {
        "Data set": DATASET_NAME,
        "Class": "{class}",
        "Rows": "{rows:,}",
        "Change": "{change_pct:+.1f}",
    }
    yield Folded("Each class", [ReportTable("small-classes", caption, table, columns)])


def _simplicity(findings: Findings, words: Words) -> Iterator[Block]:
    results = findings.results.finished
    with_rules = results[(results["decoder"] == DEFAULT_DECODER) & results["rules"].notna()]
    sizes = ["models", "rules_per_model", "conditions_per_model", "rules", "conditions"]
    means = with_rules.groupby("method", sort=False)[sizes].mean()
    caption = (
        "The size of one fold's classifier, as means over the data sets, without default rules."
    )
    columns = {
        "Method": METHOD_NAME,
        "Models": "{models:,.0f}",
        "Rules a model": "{rules_per_model:.1f}",
        "Conditions a model": "{conditions_per_model:.1f}",
        "All rules": "{rules:,.0f}",
        "All conditions": "{conditions:,.0f}",
    }
    yield ReportTable("simplicity", caption, means.reset_index(), columns)


def _threads(findings: Findings, words: Words) -> Iterator[Block]:
    table = findings.timings.dropna(subset="two_threads_s")
    caption = (
        "One fold's fit: elapsed seconds, the best of seven, and memory in kB beyond the prepared "
        f"fold. The machine had {table['processors'].min():.0f} processors."
    )
    columns = {
        "Data set": DATASET_NAME,
        "Method": METHOD_NAME,
        "One thread": "{one_thread_s:.4f}",
        "Two threads": "{two_threads_s:.4f}",
        "Largest model": "{largest_model_kb:,.0f}",
        "Whole fit": "{whole_fit_kb:,.0f}",
    }
    yield Folded("On each data set", [ReportTable("threads", caption, table, columns)])


DETAILS = {
    "Q1": _decoders,
    "Q2": _tournaments,
    "Q3": _rankings,
    "Q4": _small_classes,
    "Q6": _simplicity,
    "Q7": _threads,
}
