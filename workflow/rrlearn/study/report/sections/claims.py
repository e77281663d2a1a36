"""The papers' claims and open questions, each with a verdict, a figure and a table."""

import re
from collections import Counter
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
    Card,
    Cards,
    Chart,
    Folded,
    Heading,
    Lead,
    ReportTable,
    estimate,
    interval,
)
from rrlearn.study.report.citations import PAPERS
from rrlearn.study.report.drawing import GREY, INK, Sheet, name_points, plain_log_ticks
from rrlearn.study.report.sections import comparisons
from rrlearn.study.report.words import SCHEMES, Words, counted, listed
from rrlearn.study.results.frames import DATASET
from rrlearn.study.results.paired import tests_of
from rrlearn.study.results.record import TOP_K
from rrlearn.study.stats.verdicts import Outcome, Verdict

AUTHORS = {Family.FUERNKRANZ: "Fürnkranz (2002)", Family.RIFKIN: "Rifkin and Klautau (2004)"}
TITLES = {family: f"The claims of {authors}" for family, authors in AUTHORS.items()}
TITLES[Family.QUESTIONS] = "The questions that Fürnkranz (2002) left open"
HELD = {
    Verdict.REPRODUCED: "held",
    Verdict.NOT_REPRODUCED: "failed",
    Verdict.UNDECIDED: "stayed open",
}
RARELY = 0.25  # of a question's tests, below which a yes would mislead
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
        yield claim, effects.marked(rows.assign(label=labels))


def _check(claim: Claim, what: str) -> Check:
    return next(check for check in claim.checks if check.what == what)


def on_a_paper(findings: Findings, family: Family, words: Words) -> Iterator[Block]:
    """Say what a paper claimed above all, and whether that held, if the study tested it."""
    judged = list(_judged(findings, family))
    if not judged or judged[0][0].name != f"{family}1":
        return
    claim, rows = judged[0]
    table = rows.rename(columns=AS_EFFECT).drop(columns="footnote")
    outcome = _held(rows)
    if outcome == "held" and family == Family.FUERNKRANZ:
        outcome += f", with {effects.amount(table['typical'], words)}"
    n_held = sum(_held(rows) == "held" for _, rows in judged)
    yield Lead(
        f"{AUTHORS[family]} claimed that {claim.text[0].lower()}{claim.text[1:]}. Here, that "
        f"{outcome}.",
        f"{SCHEMES} Of the paper's {counted(len(judged), 'claim')} that we tested, {n_held} held "
        "in every test. “The papers” has them all.",
    )
    table["label"] = table["label"].str.replace(" / ", " versus ")
    table["said"] = [
        f"{HELD[row.verdict]} ({effects.amount([row.typical], words)})"
        for row in table.itertuples()
    ]
    yield effects.first_picture(table, "the first", words)


def _held(rows: pd.DataFrame) -> str:
    """Say how a claim fared, as in "held in 2 of 5 tests, and stayed open in 3"."""
    counts = rows["verdict"].value_counts()
    (first, n), *others = [(word, counts[one]) for one, word in HELD.items() if one in counts]
    rest = "".join(f", and {word} in {count}" for word, count in others)
    return f"{first} in {n} of {len(rows)} tests{rest}" if others else first


def on_the_questions(findings: Findings) -> Iterator[Block]:
    """Give each open question a yes or a no, as far as the study can."""
    cards = [_answer(*judged) for judged in _judged(findings, Family.QUESTIONS)]
    counts = Counter(card.figure.lower() for card in cards)
    if answers := listed(f"“{answer}” to {count}" for answer, count in counts.items()):
        yield Lead(f"Of {counted(len(cards), 'question')}, the answer is {answers}.", SCHEMES)
        yield Cards(cards)


def _answer(question: Claim, rows: pd.DataFrame) -> Card:
    says_yes = rows["verdict"].str.startswith(Outcome.BETTER)
    if question.equal_will_do:
        says_yes |= rows["verdict"].isin(effects.WITHIN_A_TENTH)
    answer = "Unclear" if (rows["verdict"] == Outcome.UNDECIDED).any() else "No"
    if rows["learner"].notna().all():  # of many decoders, where one will do
        text = f"That holds in {says_yes.sum()} of {counted(len(rows), 'test')}"
        text += "".join(f", as for {name}" for name in rows.loc[says_yes, "label"][:1])
        if says_yes.any():
            answer = "Rarely" if says_yes.mean() < RARELY else "Yes"
        return Card(question.text, answer, f"{text}.")
    sentences = []
    for row in rows.drop_duplicates("verdict").itertuples():
        template = _check(question, row.comparison).says
        (below,) = re.findall(r"{(\w+)}", template)
        clause = template.format(**{below: effects.change(row.measured, below)})
        is_firm = row.verdict not in (Outcome.UNDECIDED, Outcome.EQUIVALENT)
        sentences.append(f"{clause}." if is_firm else f"{clause}, which may be chance.")
    answer = "Yes" if says_yes.all() else "In part" if says_yes.any() else answer
    return Card(question.text, answer, " ".join(sentences))


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """Show a fold for each claim and question, and our errors beside the published ones."""
    families = list(map(Family, findings.study.claim_families))
    if set(families) - {Family.QUESTIONS}:
        yield ON_CLAIMS
    for family in families:
        yield Heading(TITLES[family])
        for claim, rows in _judged(findings, family):
            if family == Family.QUESTIONS:
                summary = f"{claim.text} {_answer(claim, rows).figure}."
                evidence = _on_question(claim, rows)
            else:
                summary = f"{claim.text}. That {_held(rows)}."
                evidence = _on_claim(claim, rows)
            details = DETAILS[claim.name](findings, words) if claim.name in DETAILS else ()
            yield Folded(f"{claim.name}. {summary}", [*evidence, *_left_out(rows), *details])
        claims = findings.papers.claims[findings.papers.claims["family"] == family]
        counts = claims.loc[claims["verdict"] == Verdict.NOT_RUN, "claim"].value_counts(sort=False)
        if names := listed(f"{counted(n, 'comparison')} of {name}" for name, n in counts.items()):
            yield f"Not run, since this study lacks the methods, sets or timings: {names}."
    yield from published_blocks(findings)


def _left_out(rows: pd.DataFrame) -> Iterator[str]:
    for row in rows[rows["left_out"] != ""].itertuples():
        yield f"“{row.label}” leaves out {row.left_out}, where one side is 0 or less."


def _on_question(question: Claim, rows: pd.DataFrame) -> Iterator[Block]:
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
    tests["mark"] = tests["mark"].map({"++": "p < 0.01", "+": "p < 0.05", "=": "no difference"})
    caption = "RIPPER's double round robin against its ordered mode, by McNemar's test."
    columns = {
        "Data set": DATASET_NAME,
        "Difference in error, points": "{difference_pct:+.2f}",
        "p": "{mcnemar_p:p}",
        "Fürnkranz found": "{mark}",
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
        "takes time in proportion to n^p. The dots are measured, and grey lines are the theory at "
        "the fitted p, which takes all binary problems to be equally hard. The table's published "
        "value is that theory's."
    )
    yield Chart("class-penalty", caption, partial(_penalty_figure, table, words))


def _penalty_figure(table: pd.DataFrame, words: Words, sheet: Sheet) -> Figure:
    by_learner = table.groupby("learner", sort=False)
    figure, panels = sheet.canvas(3.2, len(by_learner))
    for panel, (_, rows) in zip(panels, by_learner, strict=True):
        for _, line in rows.groupby("method"):
            panel.plot(line["classes"], line["theory"], color=GREY, linewidth=0.6)
            panel.plot(line["classes"], line["penalty"], ".-", color=INK)
        title = words("p = {exponent:.2f} for {method:learner}", rows.iloc[0])
        panel.set(xscale="log", yscale="log", xlabel="classes", ylabel="class penalty", title=title)
        plain_log_ticks(panel.xaxis)
        plain_log_ticks(panel.yaxis)
        ends = rows[rows["classes"] == rows["classes"].max()].itertuples()
        name_points(panel, [(words.scheme(x.method), x.classes, x.penalty) for x in ends], sheet)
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
    "Q1": partial(_means, "Q1", ERROR),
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
