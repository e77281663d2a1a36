"""The eight open questions, each with a sentence, a figure and intervals."""

import re
from collections.abc import Iterator
from functools import partial

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from rrlearn.analysis.claims.definitions import Claim, Family, Rule, read_claims
from rrlearn.analysis.findings import Findings
from rrlearn.report import charts, plain
from rrlearn.report.blocks import (
    DATASET_NAME,
    METHOD_NAME,
    Block,
    Chart,
    Folded,
    Heading,
    Points,
    ReportTable,
)
from rrlearn.report.drawing import GREY, Sheet, colour, plain_log_ticks
from rrlearn.report.reservations import reservations
from rrlearn.report.sections.research.claims import check_of, shown_claims, verdict_table
from rrlearn.report.words import Words, decoder_label, listed, opening
from rrlearn.scoring.classes import recall_changes
from rrlearn.scoring.frames import DATASET
from rrlearn.scoring.pairs import RIPPER_DOUBLE, RIPPER_ONE_VS_ALL
from rrlearn.scoring.recording import TOP_K
from rrlearn.stats.verdicts import Verdict
from rrlearn.study.names import DEFAULT_DECODER, MAJORITY, MethodId

ANSWER = "{comparison}| at {typical:.2f}| [{typical_low:.2f}, {typical_high:.2f}]"
ANSWERS = (Verdict.YES, Verdict.NO, Verdict.INCONCLUSIVE)
TOURNAMENTS = ("vote", "qweighted", "swiss", "knockout", "dag")
PROBABILISTIC = ("weighted_vote", "hastie_tibshirani", "wu_lin_weng")  # decoders


def answered(findings: Findings) -> pd.DataFrame:
    """The judgements of the questions' comparisons that were run."""
    answers = shown_claims(findings, Family.QUESTIONS)
    run = answers[answers["verdict"] != Verdict.NOT_RUN]
    # Each question is about a typical ratio.
    return run.rename(columns={"measured": "typical", "low": "typical_low", "high": "typical_high"})


def in_short(findings: Findings) -> tuple[Points, pd.DataFrame]:
    """For the first screen: each question with its answer, and the judgements that those quote."""
    answers = {}
    quoted = []
    for name, rows in answered(findings).groupby("claim"):
        decided = rows[rows["verdict"] != Verdict.INCONCLUSIVE]
        by_verdict = (decided if len(decided) else rows).groupby("verdict", sort=False)
        examples = rows.loc[[_least_clear(own) for _, own in by_verdict]]
        sentences = [_sentence(row) for row in examples.to_dict("records")]
        answers[read_claims()[name].text] = " ".join([_tally(rows["verdict"]), *sentences])
        quoted.append(examples)
    return Points(answers), pd.concat(quoted)


def _least_clear(rows: pd.DataFrame) -> int:
    """Of comparisons with one verdict, that which speaks least for it, so that none is oversold."""
    ratios = rows["typical"]
    return ratios.idxmin() if rows["verdict"].iloc[0] == Verdict.NO else ratios.idxmax()


def _tally(verdicts: pd.Series) -> str:
    if verdicts.nunique() == 1:
        return f"{opening(verdicts.iloc[0])}."
    counts = {verdict: (verdicts == verdict).sum() for verdict in ANSWERS}
    first, *others = (f"{verdict} in {count}" for verdict, count in counts.items() if count)
    return f"{opening(listed([f'{first} of {len(verdicts)} comparisons', *others]))}."


def _sentence(judgement: plain.Row) -> str:
    """The comparison's own sentence, with its size and its interval."""
    template = check_of(judgement).says
    (below,) = re.findall(r"{(\w+)}", template)
    clause = template.format(**{below: plain.change(judgement["typical"], below)})
    return f"{clause}{plain.likely_range(judgement, below)}."


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Each question that the study has an answer to, and then all the answers."""
    for name, rows in answered(findings).groupby("claim"):
        yield from _answer(read_claims()[name], rows, words)
        if name in DETAILS:
            yield from DETAILS[name](findings, words)
    answers = shown_claims(findings, Family.QUESTIONS)
    if len(answers):
        yield Heading("All the answers")
        yield from verdict_table("claims-q", "The open questions", answers)


def _answer(question: Claim, rows: pd.DataFrame, words: Words) -> Iterator[Block]:
    yield Heading(f"{question.name}. {question.text}")
    if rows["learner"].isna().all():
        records = rows.to_dict("records")
        for row in records:
            yield f"{opening(row['verdict'])}. {_sentence(row)} {reservations(row)}".strip()
        labels = [check_of(row).label for row in records]
        yield _ratios(question.name.lower(), "The intervals are at 95 %. ", labels, rows)
        return
    level, n_tests = rows[["level", "n_tests"]].iloc[0]
    yield (
        f"Each figure is {question.measure}. Trying {n_tests:.0f} decoders gives as many chances "
        f"of a false answer, so by Bonferroni's correction each has a {level:g} % interval."
    )
    for number, (learner, own) in enumerate(rows.groupby("learner", sort=False), 1):
        decoders = own["comparison"].str.removesuffix(f" ({learner})")
        yield f"{opening(str(learner))}: {_verdicts(own.assign(comparison=decoders), words)}"
        name = question.name.lower() + ("" if number == 1 else f"-{number}")
        yield _ratios(name, f"{opening(str(learner))}. ", list(decoders), own)


def _verdicts(rows: pd.DataFrame, words: Words) -> str:
    """The decided ones with their values, and a count of the rest, which the figure shows."""
    sentences = []
    for verdict in (Verdict.YES, Verdict.NO):
        alike = rows[rows["verdict"] == verdict].to_dict("records")
        if alike:
            answers = listed((words(ANSWER, row) for row in alike), most=len(alike))
            sentences.append(f"The answer is {verdict} for {answers}.")
    if n_open := (rows["verdict"] == Verdict.INCONCLUSIVE).sum():
        sentences.append(f"The evidence is inconclusive for {n_open} of the {len(rows)}.")
    sensitive = rows.loc[rows["sensitivity"] != "", "comparison"]
    if len(sensitive):
        sentences.append(f"A sensitivity check changes the answer for {listed(sensitive)}.")
    return " ".join(sentences)


def _ratios(name: str, opening_words: str, labels: list[str], rows: pd.DataFrame) -> Chart:
    checks = [check_of(row) for row in rows.to_dict("records")]
    colours = [colour(check.ratio.methods[0]) for check in checks]
    is_as_good = all(check.rule == Rule.AS_GOOD for check in checks)
    where = "inside the band" if is_as_good else "left of 1"
    caption = (
        f"{opening_words}{charts.HOW_TO_READ} The answer is yes where the interval lies {where}."
    )
    return Chart(name, caption, partial(charts.forest, labels, colours, rows, "ratio"))


def _means(findings: Findings, methods: list[MethodId], quantities: list[str]) -> pd.DataFrame:
    """Over the main data sets, for those of the methods that ran."""
    means = findings.on_main(findings.results.finished).groupby("method")[quantities].mean()
    return means.reindex(methods).dropna(how="all").reset_index()


def _decoders(findings: Findings, words: Words) -> Iterator[Block]:
    methods = findings.results.methods
    trained = {check.ratio.second.method for check in read_claims()["Q1"].checks}
    decoded = [method for method in methods if method.as_trained in trained]
    table = _means(findings, decoded, ["error_pct", "log_loss"])
    caption = (
        "Means over the data sets. A decoder that counts votes has no log loss. That of a method's "
        "own vote is taken from the coupling of the same models."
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

    def draw(sheet: Sheet) -> Figure:
        figure, panels = sheet.labelled_rows(labels, len(titles))
        for panel, (quantity, title) in zip(panels, titles.items(), strict=True):
            panel.barh(range(len(means)), means[quantity], 0.35, color=colour(RIPPER_DOUBLE))
            panel.set_xlabel(title)
            panel.locator_params("x", nbins=4)
        return figure

    caption = (
        "RIPPER's error beside the work of predicting, as means over the data sets, with times "
        "from one job. A match of a double round robin asks two models."
    )
    yield Chart("tournaments", caption, draw)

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

    def draw(sheet: Sheet) -> Figure:
        figure, (panel,) = sheet.canvas(3.0)
        panel.axhline(0, color=GREY, linewidth=0.8)
        shade = colour(RIPPER_DOUBLE)
        sns.scatterplot(table, x="rows", y="change_pct", color=shade, alpha=0.5, ax=panel)
        panel.set(xscale="log", xlabel="rows of the class", ylabel="change in recall, points")
        plain_log_ticks(panel.xaxis)
        return figure

    caption = (
        "Each dot is a class of one data set. Above 0, RIPPER's double round robin finds more "
        "of its rows than one against all does. In the ratios, a small class has under half "
        "the rows of its data set's mean class."
    )
    yield Chart("small-classes", caption, draw)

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
