"""A report from stored results alone."""

from collections.abc import Sequence
from pathlib import Path

from rrlearn.automl.advice import TableFindings, read_advice
from rrlearn.automl.report import page as table_page
from rrlearn.automl.run import MODEL
from rrlearn.pipeline.report_folder import (
    ReportRecord,
    check_model_is_tested,
    is_of_a_run,
    replace_report,
    with_record,
)
from rrlearn.study.analysis.findings import analyze
from rrlearn.study.description import RESULTS
from rrlearn.study.report import study_page
from rrlearn.study.report.page import render
from rrlearn.study.results.stored import StoredResults, pack_results
from rrlearn.support.errors import InputError


def rebuild(
    results: Path,
    folder: Path,
    metric: str | None = None,
    methods: Sequence[str] = (),
    datasets: Sequence[str] = (),
) -> str:
    """Write the report into a folder, with a table's model if that lies beside its results.

    It may be of only some methods and data sets. This gives its answer in one sentence.
    """
    stored = StoredResults.load(results)
    check_model_is_tested(results.parent)
    archive = results.read_bytes()
    model = _read(results.with_name(MODEL))
    if is_narrowed := bool(methods or datasets):
        if (folder / RESULTS).resolve() == results.resolve():
            raise InputError(f"The other results in {folder} would be lost. Give another --out.")
        stored = stored.only(methods, datasets)
        archive = pack_results(stored.to_files())
        model = None
    if is_of_a_run(folder) or _read(folder / MODEL) not in (None, model):
        raise InputError(f"{folder} holds the report of a run. Give --out a folder of its own.")
    metric = metric or stored.study.metric
    # A model's choice and its promise hold only for the metric and the rivals that chose it.
    is_as_chosen = metric == stored.study.metric and not is_narrowed
    of_table = read_advice(results, stored) if is_as_chosen else None
    if of_table:
        page = table_page.page_of(TableFindings.of(stored, *of_table), model)
    else:
        page = study_page.page_of(analyze(stored.under(metric)))
    files = render(page)
    files[RESULTS] = archive
    if model:
        files[MODEL] = model
    replace_report(folder, with_record(files, ReportRecord(answer=page.summary)))
    return page.summary


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
