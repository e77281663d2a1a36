"""What a reader must know of the data: its sizes and credits, its reading, and its gaps."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from rrlearn.data.builtin.catalog import catalog
from rrlearn.data.reader.notes import Omissions, ReadingNotes
from rrlearn.data.splitters import Unit
from rrlearn.study.analysis.findings import Findings
from rrlearn.study.description import Status, StudyDescription
from rrlearn.study.names import DatasetId
from rrlearn.study.report.blocks import DATASET_NAME, Block, Caution, Folded, ReportTable
from rrlearn.study.report.words import Words, counted, listed, opening
from rrlearn.study.results.frames import datasets_of, in_order

NOTABLY_REPEATED = 0.05  # of the rows

MAX_COLUMNS = 2000  # listed
MAX_NAMED = 6
MAX_WARNINGS = 3


def unfinished(findings: Findings, words: Words) -> Iterator[str]:
    """Name the data sets that no URL gave, and the jobs that failed."""
    unfetched = findings.study.unfetched
    if unfetched:
        yield (
            f"Not run, since no URL gave the files: {listed(unfetched, len(unfetched))}. The "
            "results are those of the other data sets."
        )
    results = findings.results.table
    missing = results[
        results["status"].isin([Status.FAILED, Status.NOT_RUN])
        & ~results["dataset"].isin(unfetched)
    ]
    for status, cells in missing.groupby("status"):
        names = [f"{words.method(cell.method)} on {cell.dataset}" for cell in cells.itertuples()]
        yield f"This report is partial. {opening(status)}: {listed(names, 5)}."


def unconverged(findings: Findings, words: Words) -> Iterator[str]:
    """Name the cells in which a solver gave up."""
    results = findings.results.table
    stopped = dict.fromkeys(
        f"{words.method(findings.study.trained(row.method))} on {row.dataset}"
        for row in results[results["unconverged"] > 0].itertuples()
    )
    if stopped:
        yield (
            f"A solver gave up before it converged, so these scores may be too poor: "
            f"{listed(stopped, 5)}. The column “unconverged” of results.csv counts such models."
        )


def dataset_blocks(findings: Findings) -> Iterator[Block]:
    """Show the table of the data sets, and the cautions that go with it."""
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
    """Write a sentence for each user's table with test rows that no method could get right."""
    for dataset, size in zip(
        datasets_of(findings.scores.sizes), findings.scores.sizes.itertuples(), strict=True
    ):
        if size.untrained_rows and dataset in findings.study.user_tables:
            classes = listed((f"“{name}”" for name in size.untrained_classes), 5)
            yield (
                f"In {dataset.name}, {counted(size.untrained_rows, 'tested row')} had to go wrong, "
                f"since the model in that test had never seen the class ({classes})."
            )


def families(study: StudyDescription) -> Iterator[str]:
    """Write a sentence for each set of tables that count as one."""
    members = defaultdict(list)
    for name, family in {dataset.id.name: dataset.counts_as for dataset in study.datasets}.items():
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


def reading_in_short(notes: ReadingNotes) -> Iterator[str]:
    """Say what was left out of a table, and give its first warnings that are no doubts."""
    if columns := [f"“{name}” ({why})" for name, why in notes["left_out"].items()]:
        yield f"Columns that were left out: {listed(columns, MAX_NAMED)}."
    omissions = notes.get("omissions", Omissions(rows=[], columns=[]))
    yield from omissions["rows"]
    said = [*omissions["rows"], *omissions["columns"], *notes["doubts"]]
    others = [warning for warning in notes["warnings"] if warning not in said]
    yield from others[:MAX_WARNINGS]
    if rest := others[MAX_WARNINGS:]:
        yield f"“Method and data” has {counted(len(rest), 'more warning')}."


def reading_blocks(findings: Findings) -> Iterator[Block]:
    """Show each table's format, size, warnings and columns."""
    for number, (dataset, table) in enumerate(findings.study.user_tables.items(), 1):
        notes = table.notes
        size = (
            f"{notes['format']} It has {counted(notes['rows'], 'labelled row')}, "
            f"{counted(len(notes['classes']), 'class')} and "
            f"{counted(len(notes['columns']), 'column')} to learn from."
        )
        warnings = map(Caution, notes["warnings"])
        columns = _columns(f"columns-{number}", notes)
        yield Folded(f"How “{dataset.name}” was read", [size, *warnings, columns])


def _columns(name: str, notes: ReadingNotes) -> ReportTable:
    left_out = [(column, f"left out: {why}", None, "") for column, why in notes["left_out"].items()]
    used = [
        (column, kind, notes["missing"][column], notes["made"].get(column, ""))
        for column, kind in notes["columns"].items()
    ]
    rows = [*left_out, *used]
    table = pd.DataFrame(rows[:MAX_COLUMNS], columns=["column", "read_as", "missing", "made"])
    caption = (
        "How each column was read. The options categorical, numeric, text, keep and drop "
        "override it."
    )
    if len(rows) > MAX_COLUMNS:
        caption += f" These are the first {MAX_COLUMNS:,}; rrlearn inspect lists all."
    columns = {
        "Column": "{column}",
        "Read as": "{read_as}",
        "Learners get": "{made}",
        "Missing": "{missing:,.0f}",
    }
    return ReportTable(name, caption, table, columns)
