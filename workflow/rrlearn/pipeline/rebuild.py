"""A report from stored results alone."""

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
from rrlearn.study.results.stored import StoredResults
from rrlearn.support.errors import InputError


def rebuild(results: Path, folder: Path, metric: str | None = None) -> str:
    """Write the report into a folder, with a table's model if that lies beside its results.

    It gives the answer in one sentence.
    """
    stored = StoredResults.load(results)
    check_model_is_tested(results.parent)
    model = _read(results.with_name(MODEL))
    if is_of_a_run(folder) or _read(folder / MODEL) not in (None, model):
        raise InputError(f"{folder} holds the report of a run. Give --out a folder of its own.")
    metric = metric or stored.study.metric
    # A model's choice and its promise hold only for the metric that chose it.
    of_table = read_advice(results, stored) if metric == stored.study.metric else None
    if of_table:
        page = table_page.page_of(TableFindings.of(stored, *of_table), model)
    else:
        page = study_page.page_of(analyze(stored.under(metric)))
    files = render(page)
    files[RESULTS] = results.read_bytes()
    if model:
        files[MODEL] = model
    replace_report(folder, with_record(files, ReportRecord(answer=page.summary)))
    return page.summary


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
