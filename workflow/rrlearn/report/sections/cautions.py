"""What a reader must know before trusting the answer: which results are missing or doubtful."""

from collections import defaultdict
from collections.abc import Iterator

from rrlearn.analysis.findings import Findings
from rrlearn.report.words import Words, listed, opening
from rrlearn.study.description import Status


def unfinished(findings: Findings, words: Words) -> Iterator[str]:
    """On the data sets that no URL gave, the jobs that failed, and the solvers that gave up."""
    unfetched = findings.study.unfetched
    if unfetched:
        yield (
            f"Not run, since no URL gave the files: {listed(unfetched, len(unfetched))}. The "
            "results are those of the other data sets."
        )
    results = findings.results.table
    missing = results[(results["status"] != Status.DONE) & ~results["dataset"].isin(unfetched)]
    for status, cells in missing.groupby("status"):
        names = [f"{words.method(cell.method)} on {cell.dataset}" for cell in cells.itertuples()]
        yield f"This report is partial. {opening(status)}: {listed(names, 5)}."
    stopped = dict.fromkeys(
        f"{words.method(findings.study.trained(row.method))} on {row.dataset}"
        for row in results[results["unconverged"] > 0].itertuples()
    )
    if stopped:
        yield (
            f"A solver gave up before it converged, so these scores may be too poor: "
            f"{listed(stopped, 5)}. The column “unconverged” of results.csv counts such models."
        )


def unscored(findings: Findings, words: Words) -> Iterator[str]:
    """Under a metric of probabilities, on the methods that have none."""
    finished = findings.results.finished
    lacking = finished.loc[finished["loss"].isna(), "method"].unique()
    if len(lacking):
        yield (
            f"Votes and margins are no probabilities, so there is no {words.loss} for "
            f"{listed(map(words.method, lacking), 6)}. The comparisons and the ranking leave "
            f"{'it' if len(lacking) == 1 else 'them'} out."
        )


def stand_ins(findings: Findings, words: Words) -> Iterator[str]:
    """Under such a metric, on each decoder whose probabilities stand for other methods'."""
    borrowers = defaultdict(list)
    for record in findings.stored.records if words.metric.needs_probabilities else ():
        for method in record.by_method:
            if lender := record.lender_of(method):
                borrowers[lender.decoder].append(words.method(method))
    for decoder, methods in borrowers.items():
        yield (
            f"The {words.loss} of {listed(dict.fromkeys(methods), 4)} is that of the decoder "
            f"“{decoder}”, which turns the same binary models into probabilities."
        )
