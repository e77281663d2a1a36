"""From the record of one data set to its tables, under one metric."""

from dataclasses import dataclass

import pandas as pd

from rrlearn.scoring.calibration import BINS
from rrlearn.scoring.frames import stacked, table_of, with_dataset
from rrlearn.scoring.measures import losses_by_repeat, score_methods
from rrlearn.scoring.paired import loss_tests, paired_tests
from rrlearn.scoring.pairs import Pair, one_vs_all_methods, round_robins_of
from rrlearn.scoring.record import DatasetRecord
from rrlearn.scoring.rules import stored_rules
from rrlearn.scoring.sizes import Sizes
from rrlearn.scoring.tuning import chosen_parameters, skipped_candidates
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import MethodId


@dataclass(frozen=True, kw_only=True)
class Scores:
    """The tables of one data set, or those of several stacked."""

    sizes: pd.DataFrame  # of `Sizes`
    measures: pd.DataFrame  # each method's metrics, costs and sizes
    losses: pd.DataFrame  # of `RepeatLoss`
    tests: pd.DataFrame  # of `PairedTest`
    loss_tests: pd.DataFrame  # of `LossTest`
    calibration: pd.DataFrame  # as from `calibration_counts`
    tuning: pd.DataFrame  # of `ChosenValue`
    skipped: pd.DataFrame  # of `SkippedCandidate`
    rules: pd.DataFrame  # of `PairRules`

    @classmethod
    def stack(cls, scored: list["Scores"]) -> "Scores":
        """Those of several data sets as one."""
        names = vars(scored[0])
        return cls(**{name: stacked([vars(each)[name] for each in scored]) for name in names})


def score(record: DatasetRecord, study: StudyDescription, pairs: list[Pair]) -> Scores:
    """Measure each method, and test these pairs and each round robin against one against all."""
    record = record.with_probabilities()
    pairs = [*pairs, *_against_one_vs_all(list(record.by_method))]
    trained = {method: runs for method, runs in record.by_method.items() if method in study.recipes}
    tables = {
        "sizes": table_of([record.sizes], Sizes),
        "measures": score_methods(record, study.metric),
        "losses": losses_by_repeat(record, study.metric),
        "tests": paired_tests(record, pairs),
        "loss_tests": loss_tests(record, pairs, study.metric),
        "calibration": _calibration(record),
        "tuning": chosen_parameters(trained),
        "skipped": skipped_candidates(trained),
        "rules": stored_rules(record),
    }
    return Scores(**{name: with_dataset(table, record.id) for name, table in tables.items()})


def _against_one_vs_all(methods: list[MethodId]) -> list[Pair]:
    """Both round robins, since it depends on the other data sets which one the report shows."""
    return [
        (round_robin, one_vs_all)
        for one_vs_all in one_vs_all_methods(methods)
        for round_robin in round_robins_of(one_vs_all, among=methods)
    ]


def _calibration(record: DatasetRecord) -> pd.DataFrame:
    return pd.DataFrame(
        {"method": method, "bin": place}
        | {name: sums[place] for name, sums in runs[0].summary.calibration.items()}
        for method, runs in record.by_method.items()
        for place in range(BINS)
    )
