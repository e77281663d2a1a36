"""The papers' claims and open questions, each with a verdict, a figure and a table."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from rrlearn.study.analysis.claims.papers import (
    Check,
    Claim,
    Family,
    Rule,
    read_claims,
    read_published,
)
from rrlearn.study.analysis.findings import Findings
from rrlearn.study.names import RIPPER_DOUBLE, RIPPER_ONE_VS_ALL, RIPPER_ORDERED
from rrlearn.study.report import charts, effects
from rrlearn.study.report.blocks import (
    DATASET_NAME,
    METHOD_NAME,
    Block,
    Chart,
    Folded,
    Heading,
    ReportTable,
    estimate,
    interval,
)
from rrlearn.study.report.citations import PAPERS
from rrlearn.study.report.drawing import MARKERS, Sheet, colour, plain_log_ticks
from rrlearn.study.report.sections import comparisons
from rrlearn.study.report.words import Words, counted, listed
from rrlearn.study.results.frames import DATASET
from rrlearn.study.results.paired import tests_of
from rrlearn.study.results.record import TOP_K
from rrlearn.study.stats.verdicts import Outcome, Verdict

TITLES = {
    Family.FUERNKRANZ: "The claims of Fürnkranz (2002)",
    Family.RIFKIN: "The claims of Rifkin and Klautau (2004)",
    Family.QUESTIONS: "The questions that Fürnkranz (2002) left open",
}
NEEDS = {
    Rule.LOWER: "an interval below 1",
    Rule.HIGHER: "an interval above 1",
    Rule.ADDS_NOTHING: "an interval above 0.9",
    Rule.AS_GOOD: "an interval within 0.9 to 1.111",
    Rule.ABOUT_TWICE: "a value from 1 to 4",
    Rule.OFTEN_BETTER: "a third of the sets, and no loss",
    Rule.NEVER_WORSE: "no loss, and wins on a third",
    Rule.WEAKLY_RELATED: "an interval below 0.5",
    Rule.WEAKLY_RELATED_APART: "an interval below 0.5",
    Rule.CHEAPER: "each ratio below 1, and the SVM's lower",
}
ON_CLAIMS = (
    "A claim is reproduced if its comparison meets the rule in its table. It is not reproduced if "
    "the evidence rules that out, or rules out the published value. Otherwise it is undecided. A "
    "claim is judged by error, on the data sets that suit its paper, and with no correction for "
    "the study's other comparisons. So its figures may differ from those above."
)
AS_EFFECT = {
    "measured": "typical",
    **{name: f"typical_{name}" for name in ("low", "high", "low90", "high90")},
}

ERROR = {"Error, %": "{error_pct:.2f}"}
WORK = {"Models asked a row": "{evaluations_per_row:.1f}", "Seconds": "{predict_cpu_s:.3f}"}
RANKS = {f"In the top {k}, %": f"{{top{k}_pct:.1f}}" for k in TOP_K}
SIZES = {
    "Models": "{models:,.0f}",
    "Rules a model": "{rules_per_model:.1f}",
    "Conditions a model": "{conditions_per_model:.1f}",
    "All conditions": "{conditions:,.0f}",
}


def _judged(findings: Findings, family: Family) -> Iterator[tuple[Claim, pd.DataFrame]]:
    """Yield each claim of which the study ran a comparison, with its judgements."""
    claims = findings.papers.claims
    run = claims[(claims["family"] == family) & (claims["verdict"] != Verdict.NOT_RUN)]
    for name, rows in run.groupby("claim", sort=False):
        claim = read_claims()[name]
        checks = [_check(claim, what) for what in rows["comparison"]]
        labels = [check.label or check.what for check in checks]
        colours = [colour(check.ratio.second.method) for check in checks]
        yield claim, effects.marked(rows.assign(label=labels, colour=colours))


def _check(claim: Claim, what: str) -> Check:
    return next(check for check in claim.checks if check.what == what)


def answers(findings: Findings) -> dict[str, str]:
    """Answer each open question, by its text."""
    judged = _judged(findings, Family.QUESTIONS)
    return {claim.text: _answer(claim, rows) for claim, rows in judged}


def _answer(question: Claim, rows: pd.DataFrame) -> str:
    if rows["learner"].notna().all():  # of many decoders
        tests = counted(len(rows), "comparison")
        sentences = [f"The verdicts of {tests} with the plain vote: {_tally(rows)}."]
        for verdict in (Outcome.BETTER, Outcome.WORSE):
            if names := listed(rows.loc[rows["verdict"].str.startswith(verdict), "label"], 4):
                sentences.append(f"{verdict.capitalize()}: {names}.")
        return " ".join(sentences)
    sentences = []
    for row in rows.rename(columns=AS_EFFECT).to_dict("records"):
        template = _check(question, row["comparison"]).says
        (below,) = re.findall(r"{(\w+)}", template)
        clause = template.format(**{below: effects.change(row["typical"], below)})
        verdict = row["verdict"] + row["footnote"]
        sentences.append(f"{clause}{effects.likely_range(row, below)}, which is {verdict}.")
    return " ".join(sentences)


def _tally(rows: pd.DataFrame) -> str:
    counts = rows["verdict"].value_counts(sort=False)
    tally = "; ".join(f"{count} {verdict}" for verdict, count in counts.items())
    n_reserved = (rows["footnote"] != "").sum()
    return f"{tally} ({n_reserved} with a reservation)" if n_reserved else tally


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Show a fold for each claim and question, and our errors beside the published ones."""
    families = list(map(Family, findings.study.claim_families))
    if set(families) - {Family.QUESTIONS}:
        yield ON_CLAIMS
    for family in families:
        yield Heading(TITLES[family])
        for claim, rows in _judged(findings, family):
            evidence = _on_question if family == Family.QUESTIONS else _on_claim
            details = DETAILS[claim.name](findings, words) if claim.name in DETAILS else ()
            blocks = [*evidence(claim, rows), *_left_out(rows), *details]
            yield Folded(f"{claim.name}. {claim.text} — {_tally(rows)}", blocks)
        claims = findings.papers.claims[findings.papers.claims["family"] == family]
        counts = claims.loc[claims["verdict"] == Verdict.NOT_RUN, "claim"].value_counts(sort=False)
        if names := listed(f"{counted(n, 'comparison')} of {name}" for name, n in counts.items()):
            yield f"Not run, since this study lacks the methods, sets or timings: {names}."
    yield from published_blocks(findings)


def _left_out(rows: pd.DataFrame) -> Iterator[str]:
    for row in rows[rows["left_out"] != ""].itertuples():
        yield f"“{row.label}” leaves out {row.left_out}, where one side is 0 or less."


def _on_question(question: Claim, rows: pd.DataFrame) -> Iterator[Block]:
    yield _answer(question, rows)
    caption = f"Each ratio is {question.measure}. The intervals alone decide."
    if (n_tests := rows["n_tests"].max()) > 1:
        caption += f" They are widened for the {n_tests} decoders, by Bonferroni's correction."
    columns = {
        "Comparison": "{label}",
        "The first is": "{verdict}{footnote}",
        **effects.BOTH_INTERVALS,
        "Data sets": "{n_datasets}",
    }
    table = ReportTable(question.name.lower(), caption, rows.rename(columns=AS_EFFECT), columns)
    yield from effects.evidence(table, "ratio")


def _on_claim(claim: Claim, rows: pd.DataFrame) -> Iterator[Block]:
    name = claim.name.lower()
    caption = (
        "A small dot is one data set. The large dot is the typical ratio, and its line is the "
        "interval that the table gives."
    )
    if rows["each"].map(len).all():
        ratios = rows.drop(columns=["low90", "high90"]).rename(columns=AS_EFFECT)
        yield Chart(name, caption, partial(charts.forest, ratios, "ratio", has_band=False))
    is_count = rows["level"].isna().all()
    digits = 0 if is_count else 3
    columns = {
        "Comparison": "{label}",
        "The claim is": "{verdict}{footnote}",
        "It needs": "{needs}",
        "Measured": f"{{measured:.{digits}f}}",
        "Interval": interval("low", "high", digits),
        "Level, %": "{level:g}",
        "Data sets": "{n_datasets}",
        "Published": f"{{published:.{digits}f}}",
        "Its data sets": "{n_published:g}",
        "Geometric mean": "{geometric_mean:.3f}",
        "Published mean": "{published_mean:.3f}",
    }
    caption = (
        f"{TITLES[claim.family]}, {claim.name}. A ratio is the typical one, of errors unless it "
        "says otherwise. The published value is the same measure, from that paper's tables. A "
        "published mean is the geometric one, as Fürnkranz printed it."
    )
    needs = [NEEDS[_check(claim, what).rule] for what in rows["comparison"]]
    yield ReportTable(name, caption, rows.assign(needs=needs), columns)
    yield from effects.footnotes(rows)


def _two_readings_of_ordered(findings: Findings, words: Words) -> Iterator[Block]:
    if len(findings.comparisons.ordered):
        caption = (
            "The paper defines ordered binarization strictly, with only the later classes as "
            "negatives. But its figures come from RIPPER's own mode, which keeps the rows that no "
            "rule covers."
        )
        yield from comparisons.evidence("ordered", caption, findings.comparisons.ordered, words)


def _mcnemar(findings: Findings, words: Words) -> Iterator[Block]:
    tests = tests_of(findings.scores.tests, RIPPER_DOUBLE, RIPPER_ORDERED)
    tests = tests.merge(read_published(Family.FUERNKRANZ, "mcnemar").reset_index())
    caption = (
        "RIPPER's double round robin against its ordered mode, by McNemar's test. In Fürnkranz's "
        "marks, ++ is better at p < 0.01, + is better at p < 0.05, and = is neither."
    )
    columns = {
        "Data set": DATASET_NAME,
        "Difference in error, points": "{difference_pct:+.2f}",
        "p": "{mcnemar_p:p}",
        "Published mark": "{mark}",
    }
    if len(tests):
        yield ReportTable("mcnemar", caption, tests, columns)


def _correlations(findings: Findings, words: Words) -> Iterator[Block]:
    table = findings.papers.correlations.replace("round_robin", "round robin")
    caption = (
        "Pearson's correlation of two gains across the data sets, or of a gain and the number of "
        f"classes. A gain is the ratio of {words.loss} to the baseline's. Two such ratios share "
        "their denominator, which alone makes them correlate a little."
    )
    columns = {
        "Baseline": "{baseline:method}",
        "Between": "{x} and {y}",
        **estimate("r", "r", "low", "high", 2),
        "r²": "{r2:.2f}",
    }
    if len(table):
        yield ReportTable("correlations", caption, table, columns)


def _training_times(findings: Findings, words: Words) -> Iterator[Block]:
    timings = findings.papers.timings.dropna(subset="training_s")
    seconds = timings.pivot(index=DATASET, columns="method", values="training_s")
    measured = {
        "double_round_robin_ms": 1000 * seconds[RIPPER_DOUBLE],
        "to_one_vs_all": seconds[RIPPER_DOUBLE] / seconds[RIPPER_ONE_VS_ALL],
        "to_ordered": seconds[RIPPER_DOUBLE] / seconds[RIPPER_ORDERED],
    }
    published = read_published(Family.FUERNKRANZ, "runtime").add_prefix("published_")
    table = pd.DataFrame(measured).join(published).reset_index()
    caption = (
        "The CPU time of RIPPER's double round robin for one fold, and its ratios to the other "
        "two, beside Fürnkranz's Table 3. The preparation of the fold is not counted."
    )
    columns = {
        "Data set": DATASET_NAME,
        "Milliseconds": "{double_round_robin_ms:.1f}",
        "To one against all": "{to_one_vs_all:.2f}",
        "Published": "{published_to_one_vs_all:.2f}",
        "To ordered": "{to_ordered:.2f}",
        "Published, to ordered": "{published_to_ordered:.2f}",
    }
    yield ReportTable("training-time", caption, table, columns)


def _class_penalty(findings: Findings, words: Words) -> Iterator[Block]:
    table = findings.papers.penalties
    caption = (
        "The class penalty: the time of all of a scheme's fits over that of one binary fit on all "
        f"{table['rows'].max():,} rows, on synthetic classes of equal size. One fit on n rows "
        "takes time in proportion to n^p. The marks are measured, and the lines are the theory at "
        "the fitted p, which takes all binary problems to be equally hard. The table's published "
        "value is that theory's."
    )
    yield Chart("class-penalty", caption, partial(_penalty_figure, table, words))


def _penalty_figure(table: pd.DataFrame, words: Words, sheet: Sheet) -> Figure:
    by_learner = table.groupby("learner", sort=False)
    figure, panels = sheet.canvas(3.2, len(by_learner), sharey=True)
    for panel, (_, rows) in zip(panels, by_learner, strict=True):
        by_method = rows.groupby("method", sort=False)
        for marker, (method, line) in zip(MARKERS, by_method, strict=False):
            label = words.scheme(method) if panel is panels[0] else None  # they share one legend
            panel.plot(line["classes"], line["theory"], color=colour(method), linewidth=1)
            panel.plot(line["classes"], line["penalty"], marker, color=colour(method), label=label)
        title = words("p = {exponent:.2f} for {method:learner}", rows.iloc[0])
        panel.set(xscale="log", yscale="log", xlabel="classes", title=title)
        plain_log_ticks(panel.xaxis)
    plain_log_ticks(panels[0].yaxis)
    figure.supylabel("class penalty", size="medium")
    figure.legend(loc="outside lower center", ncols=2 if sheet.is_narrow else 4, frameon=False)
    return figure


def _means(
    question: str, columns: dict[str, str], findings: Findings, words: Words
) -> Iterator[Block]:
    """Tabulate the means of the methods that a question compares."""
    methods = [method for check in read_claims()[question].checks for method in check.ratio.methods]
    results = findings.on_main(findings.results.finished)
    means = results[results["method"].isin(methods)].groupby("method").mean(numeric_only=True)
    columns = {"Method": METHOD_NAME} | columns
    caption = "Means over the data sets."
    yield ReportTable(f"{question.lower()}-means", caption, means.reset_index(), columns)


def _decoders(findings: Findings, words: Words) -> Iterator[Block]:
    yield from _means("Q1", ERROR | {"Log loss": "{log_loss:.3f}"}, findings, words)
    counts = findings.on_main(findings.scores.calibration)
    decoders = ("default", "weighted_vote", "hastie_tibshirani", "wu_lin_weng")
    methods = map(RIPPER_DOUBLE.decoded_by, decoders)
    if calibrated := [method for method in methods if method in set(counts["method"])]:
        yield charts.calibration(counts, calibrated, words)


def _threads(findings: Findings, words: Words) -> Iterator[Block]:
    table = findings.papers.timings.dropna(subset="two_threads_s")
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
    yield ReportTable("threads", caption, table, columns)


DETAILS: dict[str, Callable[[Findings, Words], Iterable[Block]]] = {
    "F1": _two_readings_of_ordered,
    "F2": _mcnemar,
    "F5": _correlations,
    "F8": _training_times,
    "F9": _class_penalty,
    "Q1": _decoders,
    "Q2": partial(_means, "Q2", ERROR | WORK),
    "Q3": partial(_means, "Q3", RANKS | {"Mean rank": "{mean_rank:.2f}"}),
    "Q6": partial(_means, "Q6", SIZES),
    "Q7": _threads,
}


def published_blocks(findings: Findings) -> Iterator[Block]:
    """Compare our errors with the published ones, by method and on each data set."""
    cells = findings.papers.published
    if cells.empty:
        return
    yield Heading("The published error rates")
    yield (
        f"The papers published {len(cells)} of this study's error rates, and "
        f"{cells['beyond_noise'].sum()} of them differ from ours by more than sampling noise. Our "
        "C4.5 stands beside Fürnkranz's C5.0."
    )
    caption = "The geometric mean of each method's measured error over its published error."
    columns = {
        "Method": METHOD_NAME,
        "Data sets": "{n_datasets}",
        **estimate("Measured / published", "ratio", "low", "high", 3),
        "Beyond noise": "{beyond_noise}",
    }
    yield ReportTable("fidelity", caption, findings.papers.fidelity, columns)
    caption = "A gap is beyond noise if it exceeds the 95 % interval for two samples of that size."
    columns = {
        "Data set": DATASET_NAME,
        "Method": METHOD_NAME,
        "Error, %": "{error_pct:.2f}",
        "Published, %": "{published_pct:.2f}",
        "Beyond noise": "{beyond_noise:yes}",
        "Published by": "{authors}",
    }
    cells = cells.assign(authors=[PAPERS[paper].author for paper in cells["paper"]])
    yield Folded("Each error rate", [ReportTable("published", caption, cells, columns)])
