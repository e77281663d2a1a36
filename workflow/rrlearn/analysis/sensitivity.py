"""Whether a verdict hangs on the choice of data sets."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from rrlearn.analysis.traits import Datasets, Subset
from rrlearn.stats.effects import MIN_DATASETS
from rrlearn.study.names import DatasetId

CHECKED = (Subset.INDEPENDENT_ROWS, Subset.FEATURES, Subset.ONE_PER_FAMILY)
MAX_NAMED = 2  # of the data sets that each change a verdict by their absence


def changes(
    verdict_on: Callable[[Datasets], str],
    datasets: Iterable[DatasetId],
    subsets: dict[Subset, Datasets],
    with_extra: str | None = None,
) -> str:
    """Judge again on each checked subset, and without each data set in turn.

    It gives any other verdicts with their causes, as in "undecided without the data set car". A
    check is skipped if it leaves too few data sets for any verdict. `with_extra` is the verdict
    once the extra data sets count too.
    """
    everything = frozenset(map(DatasetId._make, datasets))
    original = verdict_on(everything)

    def other_verdict(kept: Datasets) -> str | None:
        if len(kept) < MIN_DATASETS or verdict_on(kept) == original:
            return None
        return verdict_on(kept)

    causes = defaultdict(list)
    for subset in CHECKED:
        if verdict := other_verdict(everything & subsets[subset]):
            causes[verdict].append(str(subset))
    if with_extra not in (None, original):
        causes[with_extra].append(str(Subset.WITH_EXTRA))
    decisive = defaultdict(list)
    for dataset in sorted(everything):
        if verdict := other_verdict(everything - {dataset}):
            decisive[verdict].append(dataset.name)
    for verdict, names in decisive.items():
        which = f"the data set {' or '.join(names)}"
        if len(names) > MAX_NAMED:
            which = f"any one of {len(names)} data sets"
        causes[verdict].append(f"without {which}")
    return "; ".join(f"“{verdict}” {', or '.join(own)}" for verdict, own in causes.items())
