"""Choose a model for one table, and say what it can be expected to score."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.data.dataset import Dataset
from rrlearn.ensembles.blend import Mixture
from rrlearn.evaluation.predictions import FoldRecord
from rrlearn.metrics.display import load_metric
from rrlearn.metrics.error import ERROR
from rrlearn.metrics.log_loss import LOG_LOSS
from rrlearn.recommend.abstention import confident_rows, error_by_coverage
from rrlearn.recommend.blending import Formula, applied, cross_fitted
from rrlearn.recommend.bootstrap import Bootstrap, Contrast
from rrlearn.recommend.choice import decide
from rrlearn.scoring.calibration import calibration_counts
from rrlearn.scoring.classes import Confusion
from rrlearn.scoring.coverage import folds_of, used_rows
from rrlearn.scoring.frames import no_table, stacked, table_of, with_dataset
from rrlearn.scoring.measures import score_methods
from rrlearn.scoring.pairs import pair_of_each_learner
from rrlearn.scoring.recording import record_of
from rrlearn.scoring.rules import rules_for_pairs
from rrlearn.scoring.runs import Predicted, Run, Runs
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import BLEND, HOLD_OUT, MAJORITY, MethodId

TIMES = ["fit_cpu_s", "predict_cpu_s"]


class Recommendation(NamedTuple):
    """A candidate, and the loss that it can be expected to have in the headline case."""

    method: MethodId  # the one that is saved
    advised: MethodId  # the same, unless the user asked for another
    best: MethodId  # the single method with the lowest loss
    loss: float
    low: float
    high: float
    is_corrected: bool  # for having been chosen on the rows that score it
    fold_rows: int  # that the tested models learnt from, on average
    all_rows: int  # that the saved model learns from


class ExpectedLoss(NamedTuple):
    """The saved model's loss on one case of new rows, with its 95 % interval."""

    rows: str  # as in `Case`
    loss: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Advice:
    """The tables on a user's model. A study of several data sets has none."""

    candidates: pd.DataFrame = no_table()  # each one's loss, beside the chosen one's
    recommendation: pd.DataFrame = no_table()  # one `Recommendation`
    expected: pd.DataFrame = no_table()  # of `ExpectedLoss`
    members: pd.DataFrame = no_table()  # of `Ingredient`
    known_members: pd.DataFrame = no_table()  # the same for rows like the table's own
    contrasts: pd.DataFrame = no_table()  # each `Contrast` that bears on whether binarizing helps
    importance: pd.DataFrame = no_table()  # of `Importance`, which takes a further fit
    blend: pd.DataFrame = no_table()  # its row of the results, if it is a candidate
    confusion: pd.DataFrame = no_table()  # of the chosen candidate, and of the blend
    # Of the chosen candidate.
    abstention: pd.DataFrame = no_table()
    confident: pd.DataFrame = no_table()  # the `Threshold` for an error of 5 %, if there is one
    calibration: pd.DataFrame = no_table()
    rules: pd.DataFrame = no_table()  # for the classes that it confuses most


def recommend(cases: list[Dataset], predicted: Predicted, study: StudyDescription) -> Advice:
    """Calibrate the methods, blend them, and choose among all of these candidates.

    The rows of a test file only score. All is fitted and chosen on folds of the training rows.
    """

    def runs_on(case: int, validates: bool = False) -> Runs:
        own = [each for each in predicted if (each[0].case, each[0].validates) == (case, validates)]
        return Runs.of(cases[case], own)

    (dataset,) = study.datasets
    metric = load_metric(study.metric)
    headline = runs_on(0)
    has_test_file = dataset.id.split == HOLD_OUT
    has_raced = bool(study.standings)
    choosing = runs_on(0, validates=True) if has_test_file else headline
    selected = decide(choosing, metric, study.asked_for, has_raced)
    formulas, scores, advised, chosen, expectation = selected
    out_of_fold = scores.predictions.by_method[chosen][0]
    if has_test_file:
        scores = Bootstrap.of(applied(formulas, headline), metric)
        expectation = scores.expectation(chosen)

    expectations = [expectation]
    known_formula = Formula([], Mixture([], []))
    for case in map(runs_on, range(1, len(cases))):
        if case.data.tested_by:
            as_saved = cross_fitted(case, metric, fitted_on=headline)
            as_saved = as_saved._replace(by_method={chosen: as_saved.by_method[chosen]})
            expectations.append(Bootstrap.of(as_saved, metric).expectation(chosen))
        else:  # the model has a part of its own for this case
            for_known = decide(case, metric, study.asked_for, has_raced)
            known_formula = for_known.formulas[for_known.chosen]
            expectations.append(for_known.expectation)

    tested = scores.predictions
    run = tested.by_method[chosen][0]
    summary = Recommendation(
        method=chosen,
        advised=advised,
        best=scores.measured.drop(BLEND, errors="ignore").idxmin(),
        loss=expectation.loss,
        low=expectation.interval.low,
        high=expectation.interval.high,
        is_corrected=chosen == advised and not has_test_file,
        fold_rows=round(np.mean([len(fold.train) for fold in folds_of(tested.data, dataset, run)])),
        all_rows=len(tested.data.labels),
    )
    names = [case["rows"] for case in study.table.notes["cases"]]
    by_case = [
        ExpectedLoss(name, loss, *interval)
        for name, (loss, interval) in zip(names, expectations, strict=True)
    ]
    mistakes = Confusion.of(tested, chosen)
    confusions = [Confusion.of(tested, each) for each in formulas if each in (chosen, BLEND)]
    compared = tested.data.take(used_rows(tested.data, dataset))
    return Advice(
        candidates=with_dataset(_candidates(scores, formulas, chosen), dataset.id),
        recommendation=table_of([summary], Recommendation),
        expected=table_of(by_case, ExpectedLoss),
        members=formulas[chosen].to_table(),
        known_members=known_formula.to_table(),
        contrasts=table_of(_on_binarizing(scores), Contrast),
        blend=_blend(tested, formulas[BLEND], study) if BLEND in formulas else pd.DataFrame(),
        confusion=with_dataset(stacked([each.to_table() for each in confusions]), dataset.id),
        abstention=error_by_coverage(run, tested.units),
        confident=confident_rows(out_of_fold, run, tested),
        calibration=with_dataset(calibration_counts(tested, chosen, metric), dataset.id),
        rules=with_dataset(
            rules_for_pairs(compared, mistakes.confused_pairs(), study.seed), dataset.id
        ),
    )


def _candidates(
    scores: Bootstrap, formulas: dict[MethodId, Formula], chosen: MethodId
) -> pd.DataFrame:
    """The best first. A difference is the chosen candidate's loss less the row's."""
    leads_sample = scores.sampled.eq(scores.sampled.min(axis="columns"), axis="index")
    best_share = leads_sample.div(leads_sample.sum(axis="columns"), axis="index").mean()
    rows = []
    for name, runs in scores.predictions.by_method.items():
        contrast = scores.contrast(chosen, name)._asdict()
        del contrast["first"], contrast["second"]
        row = {
            "method": name,
            "loss": scores.measured[name],
            **scores.interval(name)._asdict(),
            **contrast,
            "best_share": best_share[name],  # candidates that tie share their sample
            "error": np.mean([run.loss(ERROR) for run in runs]),
            "log_loss": np.mean([run.loss(LOG_LOSS) for run in runs]),
            **_seconds(scores.predictions, formulas[name].members),
        }
        rows.append(row)
    return pd.DataFrame(rows).sort_values("loss", kind="stable", ignore_index=True)


def _blend(tested: Runs, formula: Formula, study: StudyDescription) -> pd.DataFrame:
    """Measured as a method is, with the time of its members."""
    (dataset,) = study.datasets
    fit_cpu_s, predict_cpu_s = _seconds(tested, formula.members)
    whole = FoldRecord(fit_cpu_s=fit_cpu_s, predict_cpu_s=predict_cpu_s, gives_probabilities=True)
    runs = [replace(run, records=[whole]) for run in tested.by_method[BLEND]]
    record = record_of(tested._replace(by_method={BLEND: runs}), dataset, study.folds)
    return with_dataset(score_methods(record, study.metric), dataset.id)


def _seconds(predictions: Runs, members: list[MethodId]) -> pd.Series:
    """Over all folds. Two decoders of one method share its models."""

    def of_repeat(run: Run) -> pd.Series:
        return pd.DataFrame(run.records)[TIMES].sum()

    each = [
        pd.DataFrame(map(of_repeat, predictions.by_method[member])).mean() for member in members
    ]
    trained = [str(member.as_trained) for member in members]
    return pd.DataFrame(each, trained).groupby(level=0).max().sum()


def _on_binarizing(scores: Bootstrap) -> list[Contrast]:
    """The best binarized method against the best baseline, and then the pairs of one learner."""
    methods = [name for name in scores.measured.index if name != BLEND]
    baselines = [method for method in methods if method.is_native and method != MAJORITY]
    binarized = [method for method in methods if not method.is_native]
    pairs = []
    if baselines and binarized:
        pairs.append((scores.measured[binarized].idxmin(), scores.measured[baselines].idxmin()))
    pairs += pair_of_each_learner(methods)
    pairs += [(method, method.as_native) for method in binarized if method.as_native in baselines]
    return [scores.contrast(*pair) for pair in dict.fromkeys(pairs)]
