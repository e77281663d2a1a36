"""For one table: which method to use, by how much, how surely and at what cost."""

from collections.abc import Iterator

import pandas as pd

from rrlearn.analysis.comparisons import BETTER, EQUIVALENT, UNDECIDED, WORSE
from rrlearn.analysis.findings import Findings
from rrlearn.analysis.recommendation import Recommendation
from rrlearn.experiment.metrics import BALANCED
from rrlearn.report import charts
from rrlearn.report.blocks import Block, Caution, Chart, Folded, Table
from rrlearn.report.sections.errors import all_metrics
from rrlearn.report.sections.questions import calibration
from rrlearn.report.words import METRICS, Words, counted, listed

MAJORITY = "majority.native.none"
VERBS = {
    BETTER: "It beats",
    WORSE: "It trails",
    EQUIVALENT: "It ties with",
    UNDECIDED: "These rows cannot tell it from",
}


class Scale:
    """Losses as the metric that the user asked for."""

    def __init__(self, metric: str) -> None:
        self.name, self.rises = METRICS[metric], metric in BALANCED
        in_percent = metric != "log_loss"
        self.factor, self.digits = (100, 1) if in_percent else (1, 3)
        self.unit, self.points = (" %", " points") if in_percent else ("", "")

    def score(self, loss: float) -> float:
        return self.factor * (1 - loss if self.rises else loss)

    def text(self, loss: float) -> str:
        return f"{self.score(loss):.{self.digits}f}{self.unit}"

    def table(self, chosen: Recommendation) -> pd.DataFrame:
        """With scores in place of losses, and the recommended method's lead over each."""
        table = chosen.table
        low, high = ("high", "low") if self.rises else ("low", "high")
        return table[["arm", "outcome", "fit_cpu_s", "predict_cpu_s"]].assign(
            score=self.score(table["loss"]),
            low=self.score(table[low]),
            high=self.score(table[high]),
            lead=0 - self.factor * table["difference"],
            lead_low=0 - self.factor * table["difference_high"],
            lead_high=0 - self.factor * table["difference_low"],
            best_pct=100 * table["best_share"],
        )

    @property
    def lead(self) -> str:
        return "{lead:+.Nf} [{lead_low:+.Nf}, {lead_high:+.Nf}]".replace("N", str(self.digits))


def answer(found: Findings, words: Words) -> Iterator[Block]:
    chosen, scale = found.recommendation, Scale(found.study["metric"])
    assert chosen is not None
    table = scale.table(chosen).set_index("arm", drop=False)
    own, others = table.loc[chosen.arm], table.drop(chosen.arm)
    is_native = ".native." in chosen.arm
    rivals = others[others["arm"].str.contains(".native.", regex=False) != is_native]
    advice = "Don't binarize: use" if is_native and len(rivals) else "Use"
    sentences = [f"{advice} {words.method(chosen.arm)}."]
    if chosen.arm != chosen.best:
        sentences.append(
            f"It ties with {words.method(chosen.best)}, which scored best, and is cheaper: "
            f"{own['fit_cpu_s']:,.1f} against {table.loc[chosen.best, 'fit_cpu_s']:,.1f} CPU "
            "seconds."
        )
    if pd.notna(chosen.loss):
        low, high = sorted(chosen.interval, key=scale.score)
        sentences.append(
            f"On new rows, expect its {scale.name} to be about {scale.text(chosen.loss)} (95 % "
            f"interval {scale.text(low)} to {scale.text(high)}). That is corrected for its having "
            f"been picked from {counted(len(table), 'method')}; it measured "
            f"{own['score']:.{scale.digits}f}{scale.unit}."
        )
    yield " ".join(sentences)
    sentences = []
    for rival in rivals[:1].to_dict("records"):
        kind = "binarized method" if is_native else "baseline"
        template = (
            f"{VERBS[rival['outcome']]} the best {kind}, {{arm:method}}: its lead is {scale.lead}"
        )
        sentences.append(f"{words(template, rival)}{scale.points}.")
    if len(close := others.loc[others["outcome"] != BETTER, "arm"]):
        sentences.append(f"It is not clearly better than {listed(map(words.method, close), 4)}.")
    elif len(others):
        sentences.append("It is clearly better than each other method.")
    sentences.append(f"Fitting it on all folds took {own['fit_cpu_s']:,.1f} CPU seconds.")
    yield " ".join([*sentences, "The file model.rrl holds it, refitted on all rows."])
    if chosen.arm == MAJORITY or MAJORITY in close.index:
        yield Caution(
            "No method clearly beats the majority class: the rows are too few, or say too little."
        )
    axis = f"{scale.name}{scale.unit and ', %'}"
    figure = charts.scores(list(map(words.method, table["arm"])), table, "score", axis)
    caption = (
        f"Each method's measured {scale.name}, with its 95 % bootstrap interval, the best first."
    )
    yield Chart("answer", caption, figure)


def section(found: Findings, words: Words) -> Iterator[Block]:
    if not (chosen := found.recommendation):
        return
    scale = Scale(found.study["metric"])
    caption = (
        f"The lead is by how much the recommended method's {scale.name} is better, with its 95 % "
        "paired bootstrap interval. That covers the choice of test rows, not of training rows. "
        f"Equivalent means that the 90 % interval lies within ± {scale.factor / 100:g}. “Best in” "
        "is the share of bootstrap samples that a method leads. Times are CPU seconds over all "
        "folds, with tuning."
    )
    columns = {
        "Method": "{arm:method}",
        "Score": f"{{score:.{scale.digits}f}}{scale.unit}",
        "Lead over it": scale.lead,
        "The recommended one is": "{outcome}",
        "Best in": "{best_pct:.0f} %",
        "Fitting": "{fit_cpu_s:,.1f}",
        "Predicting": "{predict_cpu_s:,.2f}",
    }
    table = scale.table(chosen)
    table.loc[table["arm"] == chosen.arm, ["lead", "outcome"]] = None
    yield Table("recommendation", caption, table, columns)
    if costly := found.study["too_costly"]:
        yield (
            f"Left out as too costly for this table: {listed(map(words.method, costly))}. The "
            "option 'methods' runs them anyway."
        )
    yield Folded("Other metrics", [all_metrics(found.results)])
    yield Folded(
        "Can the recommended method's probabilities be trusted?", [calibration(found, words)]
    )
