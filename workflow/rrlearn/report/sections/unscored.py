"""Under a metric of probabilities: what stands in for a vote, and which methods have none."""

from collections import defaultdict
from collections.abc import Iterator

from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import Block, Caution
from rrlearn.report.words import Words, listed


def blocks(findings: Findings, words: Words) -> Iterator[Block]:
    """For the first screen."""
    if not words.metric.needs_probabilities or not findings.study.is_research:
        return
    yield from stand_ins(findings, words)
    finished = findings.results.finished
    lacking = finished.loc[finished["loss"].isna(), "method"].unique()
    if len(lacking):
        yield Caution(
            f"Votes and margins are no probabilities, so there is no {words.loss} for "
            f"{listed(map(words.method, lacking), 6)}. The comparisons and the ranking leave "
            f"{'it' if len(lacking) == 1 else 'them'} out."
        )


def stand_ins(findings: Findings, words: Words) -> Iterator[str]:
    """A sentence for each decoder whose probabilities stand for those of other methods."""
    borrowers = defaultdict(list)
    for record in findings.stored.records:
        for method in record.by_method:
            if lender := record.lender_of(method):
                borrowers[lender.decoder].append(words.method(method))
    for decoder, methods in borrowers.items():
        yield (
            f"The {words.loss} of {listed(dict.fromkeys(methods), 4)} is that of the decoder "
            f"“{decoder}”, which turns the same binary models into probabilities."
        )
