"""The job that chooses a model for one table, and says what it can be expected to score."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from rrlearn.analysis.abstention import error_by_coverage
from rrlearn.analysis.blending import Formula, applied, cross_fitted
from rrlearn.analysis.bootstrap import Bootstrap, Contrast
from rrlearn.analysis.calibration import calibration_counts
from rrlearn.analysis.choice import decide
from rrlearn.analysis.classes import Confusion
from rrlearn.analysis.coverage import folds_of
from rrlearn.analysis.methods import as_trained, pair_of_each_learner
from rrlearn.analysis.metrics import load_metric
from rrlearn.analysis.recommendation import Expected, Recommendation
from rrlearn.analysis.rules import rules_for_pairs
from rrlearn.analysis.runs import Predictions, Run, read_predictions
from rrlearn.analysis.tables import table_of, with_dataset, write_table
from rrlearn.ensembles.blend import Mixture
from rrlearn.experiment.names import BLEND, MethodId
from rrlearn.metrics.error import ERROR
from rrlearn.metrics.log_loss import LOG_LOSS
from rrlearn.planning.description import DatasetDescription, Origin

TIMES = ["fit_cpu_s", "predict_cpu_s"]


def recommend(
    *,
    table: Path,
    predictions: list[Path],
    validation: list[Path],
    case_tables: list[Path],
    case_predictions: list[Path],
    candidates: Path,
    recommendation: Path,
    expected: Path,
    members: Path,
    known_members: Path,
    contrasts: Path,
    abstention: Path,
    confusion: Path,
    calibration: Path,
    rules: Path,
    origins: list[Origin],
    validation_origins: list[Origin],
    case_origins: list[list[Origin]],
    dataset: DatasetDescription,
    metric: str,
    seed: int,
    asked_for: MethodId | None,
) -> None:
    """Calibrate the methods, blend them, and choose among all of these candidates.

    Parameters
    ----------
    table, predictions, origins, dataset, metric
        As the scoring job gets them.
    validation, validation_origins
        With a test file, a cross-validation of the training rows. All is then fitted and chosen
        on that, and the test rows only score.
    case_tables, case_predictions, case_origins
        The same for each further case of new rows. The files are listed case by case.
    candidates
        Where to write each candidate's loss, and how the chosen one compares with it.
    recommendation, members
        Where to write the `Recommendation`, as one row, and each `Member` of its formula.
    expected, known_members
        Where to write what is `Expected` in each case, and each `Member` of the model's part for
        rows like the table's own, if it has one.
    contrasts
        Where to write each `Contrast` that bears on whether binarizing helps.
    abstention, confusion, calibration, rules
        Where to write the chosen candidate's errors by confidence and by class, its counts by
        probability, and rules for the classes that it confuses most.
    seed
        The study's seed.
    asked_for
        The candidate that the user wants, whichever does best.
    """
    study_metric = load_metric(metric)
    stored = read_predictions(table, predictions, origins, with_probabilities=True)
    validated = stored
    if validation:
        validated = read_predictions(table, validation, validation_origins, with_probabilities=True)
    decision = decide(validated, study_metric, asked_for)
    formulas = decision.formulas
    chosen = decision.chosen
    scores = decision.scores
    expectation = decision.expectation
    if validation:
        scores = Bootstrap.of(applied(formulas, stored), study_metric)
        expectation = scores.expectation(chosen)

    expectations = [expectation]
    known_formula = Formula([], Mixture([], []))
    files = iter(case_predictions)
    for case_table, own in zip(case_tables, case_origins, strict=True):
        case = read_predictions(
            case_table, list(islice(files, len(own))), own, with_probabilities=True
        )
        if case.data.tested_by:
            as_saved = cross_fitted(case, study_metric, fitted_on=stored)
            as_saved = as_saved._replace(runs={chosen: as_saved.runs[chosen]})
            expectations.append(Bootstrap.of(as_saved, study_metric).expectation(chosen))
        else:  # the model has a part of its own for this case
            for_known = decide(case, study_metric, asked_for)
            known_formula = for_known.formulas[for_known.chosen]
            expectations.append(for_known.expectation)

    tested = scores.predictions
    run = tested.runs[chosen][0]
    summary = Recommendation(
        method=chosen,
        advised=decision.advised,
        best=scores.measured.drop(BLEND, errors="ignore").idxmin(),
        loss=expectation.loss,
        low=expectation.interval.low,
        high=expectation.interval.high,
        is_corrected=chosen == decision.advised and not validation,
        fold_rows=round(np.mean([len(fold.train) for fold in folds_of(tested.data, dataset, run)])),
        all_rows=len(tested.data.labels),
    )
    assert dataset.user_table is not None
    names = [case["rows"] for case in dataset.user_table.notes["cases"]]
    by_case = [
        Expected(name, loss, *interval)
        for name, (loss, interval) in zip(names, expectations, strict=True)
    ]
    mistakes = Confusion.of(tested, chosen)
    outputs = {
        candidates: _candidates(scores, formulas, chosen),
        recommendation: table_of([summary], Recommendation),
        expected: table_of(by_case, Expected),
        members: formulas[chosen].to_table(),
        known_members: known_formula.to_table(),
        contrasts: table_of(_on_binarizing(scores), Contrast),
        abstention: error_by_coverage(run, tested.units),
        confusion: mistakes.to_table(),
        calibration: calibration_counts(tested, [chosen], study_metric),
        rules: rules_for_pairs(tested.data, mistakes.confused_pairs(), seed),
    }
    for path, output in outputs.items():
        write_table(path, with_dataset(output, dataset.id))


def _candidates(
    scores: Bootstrap, formulas: dict[MethodId, Formula], chosen: MethodId
) -> pd.DataFrame:
    """The best first. A difference is the chosen candidate's loss less the row's."""
    leads_sample = scores.sampled.eq(scores.sampled.min(axis="columns"), axis="index")
    best_share = leads_sample.div(leads_sample.sum(axis="columns"), axis="index").mean()
    rows = []
    for name, runs in scores.predictions.runs.items():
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
    return pd.DataFrame(rows).sort_values("loss", kind="stable")


def _seconds(predictions: Predictions, members: list[MethodId]) -> pd.Series:
    """Over all folds. Two decoders of one method share its models."""

    def of_repeat(run: Run) -> pd.Series:
        return pd.DataFrame(run.records)[TIMES].sum()

    each = [pd.DataFrame(map(of_repeat, predictions.runs[member])).mean() for member in members]
    trained = [str(as_trained(member)) for member in members]
    return pd.DataFrame(each, trained).groupby(level=0).max().sum()


def _on_binarizing(scores: Bootstrap) -> list[Contrast]:
    """The best binarized method against the best baseline, and then the pairs of one learner."""
    methods = [name for name in scores.measured.index if name != BLEND]
    baselines = [method for method in methods if method.is_native]
    binarized = [method for method in methods if not method.is_native]
    pairs = []
    if baselines and binarized:
        pairs.append((scores.measured[binarized].idxmin(), scores.measured[baselines].idxmin()))
    pairs += pair_of_each_learner(methods)
    for method in binarized:
        native = replace(method, binarization="native")
        if native in baselines:
            pairs.append((method, native))
    return [scores.contrast(*pair) for pair in dict.fromkeys(pairs)]
