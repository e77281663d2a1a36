"""For one table: which method to use, by how much, how surely and at what cost."""

from collections.abc import Iterator

import pandas as pd

from rrlearn.analysis.methods import MAJORITY
from rrlearn.analysis.metrics import shown_value, unit_factor
from rrlearn.analysis.recommendation import Recommendation
from rrlearn.analysis.verdicts import POINT_MARGIN, Outcome
from rrlearn.metrics.base import Metric
from rrlearn.report import charts
from rrlearn.report.blocks import METHOD_NAME, Block, Caution, Chart, Folded, ReportTable
from rrlearn.report.findings import Findings
from rrlearn.report.sections.data import untrained_classes
from rrlearn.report.sections.errors import all_metrics
from rrlearn.report.words import Words, counted, listed

VERBS = {
    Outcome.BETTER: "It beats",
    Outcome.WORSE: "It trails",
    Outcome.EQUIVALENT: "It ties with",
    Outcome.UNDECIDED: "These rows cannot tell it from",
}


class Scale:
    """Shows losses as the metric that the user asked for."""

    def __init__(self, metric: Metric) -> None:
        self.metric = metric
        self.digits = 1 if metric.is_share else 3
        self.unit = " %" if metric.is_share else ""
        self.unit_of_lead = " points" if metric.is_share else ""
        self.axis = f"{metric.label}, %" if metric.is_share else metric.label
        signed = f"+.{self.digits}f"
        self.lead_template = f"{{lead:{signed}}}| [{{lead_low:{signed}}}, {{lead_high:{signed}}}]"

    def text(self, score: float) -> str:
        """A score with its unit."""
        return f"{score:.{self.digits}f}{self.unit}"

    def expected(self, recommended: Recommendation) -> str:
        """What to expect of the recommended method, as part of a sentence."""
        score = shown_value(self.metric, recommended.loss)
        low, high = sorted(
            shown_value(self.metric, loss) for loss in (recommended.low, recommended.high)
        )
        text = f"expect its {self.metric.label} to be about {self.text(score)}"
        if pd.isna(low):
            return f"{text} (the groups are too few for an interval)"
        return f"{text} (95 % interval {self.text(low)} to {self.text(high)})"

    def table(self, candidates: pd.DataFrame) -> pd.DataFrame:
        """With scores in place of losses, and the recommended method's lead over each."""
        low = shown_value(self.metric, candidates["low"])
        high = shown_value(self.metric, candidates["high"])
        if self.metric.higher_is_better:
            low, high = high, low
        factor = unit_factor(self.metric)
        # Subtracted from 0, since negating a lead of 0 would give −0.
        return candidates[["method", "outcome", "fit_cpu_s", "predict_cpu_s"]].assign(
            score=shown_value(self.metric, candidates["loss"]),
            low=low,
            high=high,
            lead=0 - factor * candidates["difference"],
            lead_low=0 - factor * candidates["difference_high"],
            lead_high=0 - factor * candidates["difference_low"],
            best_pct=100 * candidates["best_share"],
        )


def in_one_sentence(findings: Findings, words: Words) -> str:
    """The recommended method and its score, for a terminal."""
    recommended = findings.recommended
    scale = Scale(words.metric)
    advice = f"Use {words.method(recommended.method)}"
    if pd.notna(recommended.loss):
        sentence = f"{advice}: on new rows, {scale.expected(recommended)}."
    else:
        score = scale.table(findings.candidates).set_index("method")["score"][recommended.method]
        sentence = f"{advice}: its {words.metric.label} measured {scale.text(score)}."
    return " ".join([sentence, *_doubts(findings)])


def _doubts(findings: Findings) -> Iterator[str]:
    """What must stand beside the recommendation."""
    if not any(method.is_native and method != MAJORITY for method in findings.candidates["method"]):
        yield (
            "No baseline ran, so a method that does not binarize, such as a random forest, may "
            "well do better."
        )
    yield from untrained_classes(findings)


def answer(findings: Findings, words: Words) -> Iterator[Block]:
    """The first screen of a table's report."""
    recommended = findings.recommended
    scale = Scale(words.metric)
    table = scale.table(findings.candidates)
    others = table[table["method"] != recommended.method]
    close = list(others.loc[others["outcome"] != Outcome.BETTER, "method"])
    # A native method's rivals are the binarized ones, and the other way round.
    is_native = recommended.method.is_native
    rivals = [row for row in others.to_dict("records") if row["method"].is_native != is_native]
    by_method = table.set_index("method")

    advice = "Don't binarize: use" if is_native and rivals else "Use"
    sentences = [f"{advice} {words.method(recommended.method)}."]
    sentences += _what_to_expect(recommended, by_method, scale, words)
    yield " ".join(sentences)

    sentences = []
    if rivals:
        rival = rivals[0]
        kind = "binarized method" if is_native else "baseline"
        sentences.append(
            f"{VERBS[rival['outcome']]} the best {kind}, {words.method(rival['method'])}: its lead "
            f"is {words(scale.lead_template, rival)}{scale.unit_of_lead}."
        )
    if close:
        sentences.append(f"It is not clearly better than {listed(map(words.method, close), 4)}.")
    elif len(others):
        sentences.append("It is clearly better than each other method.")
    seconds = by_method.loc[recommended.method, "fit_cpu_s"]
    sentences.append(f"Fitting it on all folds took {seconds:,.1f} CPU seconds.")
    sentences.append("The file model.rrl holds it, refitted on all rows.")
    yield " ".join(sentences)

    yield from map(Caution, _doubts(findings))
    if recommended.method == MAJORITY or MAJORITY in close:
        yield Caution(
            "No method clearly beats the majority class: the rows are too few, or say too little."
        )
    caption = (
        f"Each method's measured {words.metric.label}, with its 95 % interval, the best first."
    )
    yield Chart("answer", caption, charts.scores(table, scale.axis, words))


def _what_to_expect(
    recommended: Recommendation, by_method: pd.DataFrame, scale: Scale, words: Words
) -> Iterator[str]:
    chosen = by_method.loc[recommended.method]
    if recommended.method != recommended.best:
        best = by_method.loc[recommended.best]
        yield (
            f"It ties with {words.method(recommended.best)}, which scored best, and is cheaper: "
            f"{chosen['fit_cpu_s']:,.1f} against {best['fit_cpu_s']:,.1f} CPU seconds."
        )
    if pd.notna(recommended.loss):
        yield (
            f"On new rows, {scale.expected(recommended)}. That is corrected for its having been "
            f"picked from {counted(len(by_method), 'method')}; it measured "
            f"{scale.text(chosen['score'])}."
        )


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """All the candidates beside the recommended method."""
    if not findings.study.recommends:
        return
    method = findings.recommended.method
    scale = Scale(words.metric)
    margin = unit_factor(words.metric) * POINT_MARGIN
    caption = (
        f"The lead is by how much the recommended method's {words.metric.label} is better, with "
        "its 95 % paired bootstrap interval. That covers the choice of test rows, not of training "
        f"rows. Equivalent means that the 90 % interval lies within ± {margin:g}. “Best in” is the "
        "share of bootstrap samples that a method leads. Times are CPU seconds over all folds, "
        "with tuning."
    )
    columns = {
        "Method": METHOD_NAME,
        "Score": f"{{score:.{scale.digits}f}}{scale.unit}",
        "Lead over it": scale.lead_template,
        "The recommended one is": "{outcome}",
        "Best in": "{best_pct:.0f} %",
        "Fitting": "{fit_cpu_s:,.1f}",
        "Predicting": "{predict_cpu_s:,.2f}",
    }
    table = scale.table(findings.candidates)
    table.loc[table["method"] == method, ["lead", "lead_low", "lead_high", "outcome"]] = None
    yield ReportTable("recommendation", caption, table, columns)
    if findings.study.too_costly:
        names = listed(map(words.method, findings.study.too_costly))
        yield (
            f"Left out as too costly for this table: {names}. The option 'methods' runs them "
            "anyway."
        )
    yield Folded("Other metrics", [all_metrics(findings.results.table)])
    calibration = charts.calibration(findings.calibration, [method], words)
    yield Folded("Can the recommended method's probabilities be trusted?", [calibration])
