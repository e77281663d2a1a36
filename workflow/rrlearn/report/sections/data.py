"""The data sets: their sizes, their credits, and what a reader should know of them."""

from collections import defaultdict
from collections.abc import Iterator
from math import log
from typing import Any

import pandas as pd

from rrlearn.analysis.findings import Findings
from rrlearn.data.splitters import Unit
from rrlearn.datasets.catalog import catalog
from rrlearn.metrics.base import MIN_PROBABILITY
from rrlearn.report.blocks import DATASET_NAME, Block, Caution, ReportTable
from rrlearn.report.words import counted, listed
from rrlearn.scoring.frames import datasets_of, in_order
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import DatasetId

NOTABLY_REPEATED = 0.05  # of the rows


def blocks(findings: Findings) -> Iterator[Block]:
    """The table of the data sets, and the cautions that go with it."""
    study = findings.study
    sizes = in_order(
        findings.scores.sizes, datasets_of(findings.scores.sizes), findings.results.datasets
    )
    datasets = datasets_of(sizes)
    table = pd.DataFrame(map(_row, datasets, sizes.itertuples(), [study] * len(sizes)))
    caption = "The data sets, with the start of each file's checksum."
    columns = {
        "Data set": DATASET_NAME,
        "Rows": "{rows:,}",
        "Columns": "{columns:,}",
        "Classes": "{classes}",
        "Majority's error, %": "{majority_error_pct:.1f}",
        "SHA-256": "{short}",
    }
    if table["credit"].notna().any():
        columns["Credit"] = "{credit}"
    if table["sampled_from"].notna().any():
        columns["Sampled from"] = "{sampled_from:,.0f}"
        caption += " Of a sample, the classes and the majority's error are the sample's."
    yield ReportTable("datasets", caption, table, columns)

    yield from map(Caution, untrained_classes(findings))
    yield from _units(sizes)
    builtin = sizes[[dataset not in study.user_tables for dataset in datasets]]
    by_row = builtin[builtin["unit"] == Unit.ROW]
    yield from _dependent_rows(by_row.drop_duplicates("dataset"))
    rare = dict.fromkeys(
        _rare(size) for size in findings.on_whole(builtin).itertuples() if size.rare
    )
    if rare:
        yield Caution(
            "Classes with fewer rows than folds stay in, but are missing from some test folds: "
            f"{'; '.join(rare)}."
        )
    caveats = pd.DataFrame({"dataset": builtin["dataset"].unique()})
    caveats["caveat"] = [catalog()[name].caveat for name in caveats["dataset"]]
    if caveats["caveat"].notna().any():
        columns = {"Data set": "{dataset}", "Note": "{caveat}"}
        yield ReportTable("caveats", "Notes on the data sets.", caveats.dropna(), columns)


def untrained_classes(findings: Findings) -> Iterator[str]:
    """A sentence for each user's table with test rows that no method could get right."""
    for dataset, size in zip(
        datasets_of(findings.scores.sizes), findings.scores.sizes.itertuples(), strict=True
    ):
        if size.untrained_rows and dataset in findings.study.user_tables:
            classes = listed((f"“{name}”" for name in size.untrained_classes), 5)
            yield (
                f"In {dataset.name}, the model was not trained on the class of "
                f"{counted(size.untrained_rows, 'test row')} ({classes}). Every method gets those "
                f"wrong, and each counts {-log(MIN_PROBABILITY):.1f} in the log loss. How well a "
                "model that has seen a class finds it cannot be estimated from those rows."
            )


def families(study: StudyDescription) -> Iterator[str]:
    """A sentence for each set of tables that count as one."""
    members = defaultdict(list)
    for name, family in {each.id.name: each.counts_as for each in study.datasets}.items():
        members[family].append(name)
    for family, names in members.items():
        if len(names) > 1:
            yield (
                f"In each comparison across data sets, {listed(names)} count as one, called "
                f"{family}. They have the same “family”."
            )


def _units(sizes: pd.DataFrame) -> Iterator[str]:
    for unit, names in sizes[sizes["unit"] != Unit.ROW].groupby("unit")["dataset"]:
        yield f"On {listed(names.unique(), 6)}, intervals and tests count {unit}s, and not rows."


def _row(dataset: DatasetId, size: Any, study: StudyDescription) -> dict[str, Any]:
    user_table = study.user_tables.get(dataset)
    checksums = user_table.sha256.values() if user_table else size.sha256
    return {
        "dataset": dataset.name,
        "protocol": dataset.protocol,
        "is_main": dataset in study.main_datasets,
        "is_user_table": user_table is not None,
        "rows": size.rows,
        "columns": len(user_table.notes["columns"]) if user_table else size.columns,
        "classes": size.classes,
        "majority_error_pct": size.majority_error_pct,
        "rare": len(size.rare),
        "sha256": " ".join(checksums),
        "short": " ".join(checksum[:8] for checksum in checksums),
        "credit": user_table.credit if user_table else _credit(dataset.name),
        "sampled_from": size.all_rows if size.all_rows > size.rows else None,
    }


def _credit(name: str) -> str:
    entry = catalog()[name]
    if entry.doi:
        return f"{entry.credit}, UCI, doi:{entry.doi}; licence: {entry.licence}"
    licence = f"reported licence: {entry.licence}" if entry.licence else "licence unknown"
    return f"{entry.credit}; {licence}"


def _rare(size: Any) -> str:
    return f"{size.dataset} ({listed(size.rare, 8)})"


def _dependent_rows(sizes: pd.DataFrame) -> Iterator[Caution]:
    groups = {name: catalog()[name].groups for name in sizes["dataset"]}
    grouped = [f"{name} ({group})" for name, group in groups.items() if group]
    repeated = [
        f"{size.dataset} ({100 * size.repeated_share:.0f} %)"
        for size in sizes.itertuples()
        if size.repeated_share >= NOTABLY_REPEATED
    ]
    sentences = []
    if grouped:
        sentences.append(f"Rows belong to groups in {listed(grouped, len(grouped))}.")
    if repeated:
        named = listed(repeated, len(repeated))
        sentences.append(f"Rows repeat the features of another in {named}.")
    if sentences:
        yield Caution(
            f"Not all rows are independent. {' '.join(sentences)} Random folds put such rows on "
            "both sides of a split, which flatters every method and makes the intervals on single "
            "data sets too narrow."
        )
