"""Tables as CSV, in which users' text stays text."""

import pandas as pd

from rrlearn.report.blocks import Grid
from rrlearn.scoring.frames import DATASET, datasets_of
from rrlearn.study.names import MethodId, Variant
from rrlearn.support.spreadsheets import as_text

NOT_EXPORTED = ["each", "family", "footnote", "best_whole_pct", "star", "other_sets"]


def to_csv(frame: pd.DataFrame) -> str:
    """For programs: unrounded."""
    table = frame.drop(columns=NOT_EXPORTED, errors="ignore")
    for name in table:
        if not pd.api.types.is_numeric_dtype(table[name]):
            table[name] = table[name].map(_inert)
    return table.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def results_table(results: pd.DataFrame) -> pd.DataFrame:
    """A sweep's levels and draws get columns of their own, after the protocol."""
    datasets = datasets_of(results)
    levels = pd.DataFrame([each.variant.levels if each.variant else {} for each in datasets])
    levels = levels[[name for name in Variant._fields if name in levels]]
    names = results[DATASET].assign(protocol=[each.split for each in datasets])
    others = results.drop(columns=[*DATASET, "loss", "small_class_rows"])
    return pd.concat([names, levels, others], axis="columns")


def as_shown(grid: Grid) -> bytes:
    """For people: the page's headings and cells. Excel needs the mark to read them as UTF-8."""
    table = pd.DataFrame([[_inert(cell.text) for cell in row] for row in grid.rows])
    table = table.reindex(columns=range(len(grid.headings)))
    headings = [_inert(heading) for heading in grid.headings]
    return table.to_csv(index=False, header=headings, lineterminator="\n").encode("utf-8-sig")


def _inert(value: object) -> object:
    return as_text(str(value) if isinstance(value, MethodId) else value)
