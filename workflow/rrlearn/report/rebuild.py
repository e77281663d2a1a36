"""A report from stored results alone."""

from pathlib import Path

from rrlearn.analysis.findings import analyze
from rrlearn.analysis.stored import StoredResults
from rrlearn.report.folder import check_model_is_tested, replace_report, with_record
from rrlearn.report.page import in_one_sentence, render
from rrlearn.report.record import MODEL, ReportRecord, is_of_a_run
from rrlearn.study.stored import RESULTS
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
    findings = analyze(stored.under(metric or stored.study.metric))
    files = render(findings, model) | {RESULTS: results.read_bytes()}
    record = ReportRecord(answer=in_one_sentence(findings))
    replace_report(folder, with_record(files, record))
    return record.answer


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None
