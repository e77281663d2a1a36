"""Tables as CSV, in which users' text stays text, and the files that the page does not show."""

import re
from collections.abc import Iterator
from itertools import groupby

import pandas as pd

from rrlearn.analysis.findings import Findings
from rrlearn.metrics.display import column_of
from rrlearn.report.blocks import DATASET_NAME, Grid, ReportTable, TableCell
from rrlearn.report.latex import to_latex
from rrlearn.report.scale import Scale
from rrlearn.report.words import Words
from rrlearn.scoring.frames import DATASET, datasets_of
from rrlearn.study.names import MethodId, Variant
from rrlearn.support.spreadsheets import as_text

NOT_EXPORTED = ["each", "family", "footnote", "label", "colour"]


def to_csv(frame: pd.DataFrame) -> str:
    """For programs: unrounded."""
    table = frame.drop(columns=NOT_EXPORTED, errors="ignore")
    for name in table:
        if not pd.api.types.is_numeric_dtype(table[name]):
            table[name] = table[name].map(_inert)
    return table.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def _inert(value: object) -> object:
    return as_text(str(value) if isinstance(value, MethodId) else value)


def as_shown(grid: Grid) -> bytes:
    """For people, as downloads.js writes it. Excel needs the mark to read it as UTF-8."""
    rows = [list(map(_for_a_spreadsheet, row)) for row in grid.rows]
    table = pd.DataFrame(rows, columns=list(map(as_text, grid.headings)))
    return table.to_csv(index=False, lineterminator="\n").encode("utf-8-sig")


def _for_a_spreadsheet(cell: TableCell) -> object:
    if cell.number is None:
        return as_text(cell.text)
    return re.sub(r",(?=\d)", "", cell.text.replace("−", "-"))


def of_results(results: pd.DataFrame, findings: Findings) -> Iterator[tuple[str, str]]:
    """Yield the name and the content of results.csv, and of the file of tuned values."""
    yield "tables/results.csv", to_csv(_with_levels(results))
    if len(findings.scores.tuning):
        yield "tables/chosen.csv", to_csv(findings.scores.tuning)


def of_research(findings: Findings, words: Words) -> Iterator[tuple[str, str]]:
    """Yield each file on the claims, the tests and the scores that has no table on the page."""
    yield "tables/claims.csv", to_csv(findings.papers.claims)
    by_loss = words.metric.needs_probabilities
    yield (
        "tables/tests.csv",
        to_csv(
            findings.comparisons.loss_by_dataset if by_loss else findings.comparisons.by_dataset
        ),
    )
    for table in _scores_by_learner(findings, words):
        yield f"tables/{table.name}.tex", to_latex(table.name, table.caption, table.grid(words))


def _with_levels(results: pd.DataFrame) -> pd.DataFrame:
    """A sweep's levels and draws get columns of their own, after the protocol."""
    datasets = datasets_of(results)
    levels = pd.DataFrame([each.variant.levels if each.variant else {} for each in datasets])
    levels = levels[[name for name in Variant._fields if name in levels]]
    names = results[DATASET].assign(protocol=[each.split for each in datasets])
    others = results.drop(columns=[*DATASET, "loss", "small_class_rows"])
    return pd.concat([names, levels, others], axis="columns")


def _scores_by_learner(findings: Findings, words: Words) -> Iterator[ReportTable]:
    """For a paper's appendix: each learner's methods on each data set."""
    scale = Scale(words.metric)
    study = findings.study
    methods = sorted(set(findings.results.methods) & set(study.recipes))
    for number, (_, group) in enumerate(groupby(methods, lambda each: each.learner), 1):
        scores = {}
        columns = {"Data set": DATASET_NAME}
        for place, method in enumerate(group):
            scores[f"score{place}"] = findings.results.column(method, column_of(study.metric))
            columns[words.method(method)] = f"{{score{place}:.{scale.digits + 1}f}}"
        table = findings.on_whole(pd.DataFrame(scores).reset_index())
        if len(table):
            caption = f"{scale.heading}, averaged over the repeats."
            yield ReportTable(f"scores-{number}", caption, table, columns)


def of_rules(rules: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Yield a file with the pairwise rules of each data set that has any."""
    for number, ((dataset, _), models) in enumerate(rules.groupby(DATASET, sort=False), 1):
        lines = []
        for model in models.itertuples():
            lines.append(f"{model.positive} against {model.negative}:")
            lines += [f"  {line}" for line in model.lines]
        safe_name = re.sub("[^A-Za-z0-9]+", "-", dataset)[:40].strip("-")
        yield f"rules/{number}-{safe_name}.txt", "\n".join(lines)
