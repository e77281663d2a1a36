"""Choose a model for one table, and say what it can be expected to score."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rrlearn.automl.advice import Advice, ExpectedLoss, PeriodLoss, Recommendation
from rrlearn.automl.blending import Blend, applied, cross_fitted
from rrlearn.automl.choice import Bootstrap, Contrast, decide
from rrlearn.automl.diagnostics import (
    Confusion,
    confident_rows,
    error_by_coverage,
    measure_importance,
    rules_for_pairs,
    telling_words,
)
from rrlearn.automl.model.card import Promise
from rrlearn.automl.model.fitted import FittedModel
from rrlearn.automl.model.fitting import TestedBlend, assemble, choices_in, members_of, setups_in
from rrlearn.automl.model.plugins import Plugins
from rrlearn.automl.run import BLEND, TableRun, choosing_cases
from rrlearn.data.dataset import Dataset
from rrlearn.data.splitters import Fold, Unit
from rrlearn.methods.metrics.base import Metric
from rrlearn.methods.metrics.display import load_metric
from rrlearn.methods.metrics.labels import ERROR
from rrlearn.methods.metrics.probabilities import LOG_LOSS
from rrlearn.methods.names import MAJORITY, MethodId
from rrlearn.study.description import StudyDescription
from rrlearn.study.evaluation.predictions import FoldRecord
from rrlearn.study.names import HOLD_OUT, pair_of_each_learner
from rrlearn.study.report.words import Words
from rrlearn.study.results.frames import with_dataset
from rrlearn.study.results.record import record_of
from rrlearn.study.results.runs import Predicted, Run, Runs, calibration_counts, folds_of, used_rows
from rrlearn.study.results.scores import score_methods

TIMES = ["fit_cpu_s", "predict_cpu_s"]


class Trials(NamedTuple):
    """All that the methods of a table's run have predicted."""

    run: TableRun
    cases: list[Dataset]  # the table for each case of new rows, with the headline first
    predicted: Predicted
    last_fold: Fold  # of the headline's first repeat


def recommend(trials: Trials) -> Advice:
    """Calibrate the methods, blend them, and choose among all of these candidates.

    The rows of a test file only score. All is fitted and chosen on folds of the training rows.
    """
    table_run, cases, predicted, _ = trials
    study = table_run.study

    def runs_on(case: int, validates: bool = False) -> Runs:
        of_case = [
            entry for entry in predicted if (entry[0].case, entry[0].validates) == (case, validates)
        ]
        return Runs.of(cases[case], of_case)

    (dataset,) = study.datasets
    metric = load_metric(study.metric)
    headline = runs_on(0)
    has_test_file = dataset.id.split == HOLD_OUT
    choosing = runs_on(0, validates=True) if has_test_file else headline
    selected = decide(choosing, metric, table_run.asked_for)
    blends, scores, advised, chosen, expectation = selected
    out_of_fold = scores.predictions.by_method[chosen][0]
    if has_test_file:
        scores = Bootstrap.of(applied(blends, headline), metric)
        expectation = scores.expectation(chosen)

    expectations = [expectation]
    tested_runs = [scores.predictions.by_method[chosen][0]]
    known_blend = None
    if len(choosing_cases(table_run.table)) > 1:  # the model has a part of its own for the last
        known_runs = runs_on(len(cases) - 1)
        for_known = decide(known_runs, metric, table_run.asked_for)
        known_blend = for_known.blends[for_known.chosen]
    for case in map(runs_on, range(1, len(cases))):
        if not case.data.tested_by:
            expectations.append(for_known.expectation)
            continue
        # The case tests that part of the model whose inner folds it shares.
        is_headlines = case.data.splitter.name == headline.data.splitter.name
        source, name = (headline, chosen) if is_headlines else (known_runs, for_known.chosen)
        as_saved = cross_fitted(case, metric, fitted_on=source)
        as_saved = as_saved._replace(by_method={name: as_saved.by_method[name]})
        expectations.append(Bootstrap.of(as_saved, metric).expectation(name))
        tested_runs.append(as_saved.any_run)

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
    names = [case["rows"] for case in table_run.table.notes["cases"]]
    by_case = [
        ExpectedLoss(name, loss, *interval)
        for name, (loss, interval) in zip(names, expectations, strict=True)
    ]
    periods = [
        period
        for name, data, of_case in zip(names, cases, tested_runs, strict=False)
        if data.outer_splitter.unit is Unit.PERIOD
        for period in _periods(name, of_case, metric)
    ]
    confusions = {name: Confusion.of(tested, name) for name in blends if name in (chosen, BLEND)}
    compared = tested.data.take(used_rows(tested.data, dataset))
    return Advice(
        recommendation=summary,
        expected=by_case,
        periods=periods,
        blend=blends[chosen],
        known_blend=known_blend,
        candidates=with_dataset(_candidates(scores, blends, chosen), dataset.id),
        blend_results=_blend(tested, blends[BLEND], study) if BLEND in blends else pd.DataFrame(),
        contrasts=_on_binarizing(scores),
        confusions=confusions,
        abstention=error_by_coverage(run, tested.units),
        confident=confident_rows(out_of_fold, run, tested),
        calibration=calibration_counts(tested, chosen, metric),
        rules=rules_for_pairs(compared, confusions[chosen].confused_pairs(), study.seed),
        words=telling_words(compared),
    )


def _periods(case: str, run: Run, metric: Metric) -> Iterator[PeriodLoss]:
    for number, fold in enumerate(np.unique(run.fold), 1):
        is_in = run.fold == fold
        yield PeriodLoss(case, number, is_in.sum(), metric.loss(run, run.weight * is_in))


def fit_model(trials: Trials, advice: Advice) -> FittedModel:
    """Fit the chosen candidate on all rows, as the model to save."""
    run, cases, predicted, _ = trials
    study = run.study
    (dataset,) = study.datasets
    tested = []
    for case, blend in zip(
        choosing_cases(run.table), (advice.blend, advice.known_blend), strict=False
    ):
        assert blend
        on_case = [(origin, rows) for origin, rows in predicted if origin.case == case]
        # A test file's rows only score, so its case is calibrated on folds of the training rows.
        validates = dataset.id.split == HOLD_OUT
        held_out = [
            (origin, rows)
            for origin, rows in on_case
            if (origin.repeat, origin.validates) == (0, validates)
        ]
        members = members_of(blend, run, choices_in(on_case))
        labels = list(map(Words(study).method, blend.members))
        runs = Runs.of(cases[case], held_out)
        tested.append(TestedBlend(members, labels, blend, runs, setups_in(on_case)))

    notes = run.table.notes
    promises = [
        Promise(case["meaning"], expected.loss, expected.low, expected.high)
        for case, expected in zip(notes["cases"], advice.expected, strict=True)
    ]
    sample_rows = dataset.sample.size if dataset.sample else None
    confident = advice.confident.confidence if advice.confident else None
    model = assemble(tested, notes, study.metric, study.seed, sample_rows, promises, confident)
    parts = [part for case in tested for member in case.members for part in member.parts]
    references = dict.fromkeys(part.reference for part in parts if part.is_plugin)
    return replace(model, plugins=Plugins.of(list(references)))


def with_importance(trials: Trials, advice: Advice) -> Advice:
    """Add the importance of the columns, which takes a further fit on one fold."""
    run, cases, predicted, fold = trials
    first_repeat = [
        (origin, rows) for origin, rows in predicted if origin.is_headline and origin.repeat == 0
    ]
    choices = choices_in(first_repeat, fold.number)  # other folds have tuned on its test rows
    members = members_of(advice.blend, run, choices)
    importance = measure_importance(cases[0], fold, members, advice.blend.mixture, run.study.seed)
    return replace(advice, importance=importance)


def _candidates(scores: Bootstrap, blends: dict[MethodId, Blend], chosen: MethodId) -> pd.DataFrame:
    """List the candidates, the best first. A difference is the chosen one's loss less the row's."""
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
            **_seconds(scores.predictions, blends[name].members),
        }
        rows.append(row)
    return pd.DataFrame(rows).sort_values("loss", kind="stable", ignore_index=True)


def _blend(tested: Runs, blend: Blend, study: StudyDescription) -> pd.DataFrame:
    """Measure the blend as a method is measured, with the time of its members."""
    (dataset,) = study.datasets
    fit_cpu_s, predict_cpu_s = _seconds(tested, blend.members)
    whole = FoldRecord(fit_cpu_s=fit_cpu_s, predict_cpu_s=predict_cpu_s, gives_probabilities=True)
    runs = [replace(run, records=[whole]) for run in tested.by_method[BLEND]]
    record = record_of(tested._replace(by_method={BLEND: runs}), dataset, study.folds)
    return with_dataset(score_methods(record, study.metric), dataset.id)


def _seconds(predictions: Runs, members: list[MethodId]) -> pd.Series:
    """Add up the members' times over all folds. Two decoders of one method share its models."""

    def of_repeat(run: Run) -> pd.Series:
        return pd.DataFrame(run.records)[TIMES].sum()

    estimates = [
        pd.DataFrame(map(of_repeat, predictions.by_method[member])).mean() for member in members
    ]
    trained = [str(member.as_trained) for member in members]
    return pd.DataFrame(estimates, trained).groupby(level=0).max().sum()


def _on_binarizing(scores: Bootstrap) -> list[Contrast]:
    """Compare the best binarized method with the best baseline, and each learner with itself."""
    methods = [name for name in scores.measured.index if name != BLEND]
    baselines = [method for method in methods if method.is_native and method != MAJORITY]
    binarized = [method for method in methods if not method.is_native]
    pairs = []
    if baselines and binarized:
        pairs.append((scores.measured[binarized].idxmin(), scores.measured[baselines].idxmin()))
    pairs += pair_of_each_learner(methods)
    pairs += [(method, method.as_native) for method in binarized if method.as_native in baselines]
    return [scores.contrast(*pair) for pair in dict.fromkeys(pairs)]
