"""A table's study in memory: the steps that the workflow's rules run, in a loop."""

from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from rrlearn.analysis.findings import Findings, analyze
from rrlearn.analysis.stored import StoredResults
from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import split
from rrlearn.data.splitters import Fold
from rrlearn.evaluation.decode import decode, decoder_groups
from rrlearn.evaluation.evaluate import evaluate
from rrlearn.evaluation.keys import covered_libraries
from rrlearn.evaluation.provenance import commit, environment
from rrlearn.models.fitting import fit_model
from rrlearn.models.model import Model
from rrlearn.recommend.importance import measure_importance
from rrlearn.recommend.race import run_races
from rrlearn.recommend.recommend import recommend
from rrlearn.scoring.recording import record_of
from rrlearn.scoring.runs import Predicted, Runs
from rrlearn.study.names import MethodId
from rrlearn.study.recipe import Part, Recipe
from rrlearn.study.selection import Selection
from rrlearn.study.sources import Repeat


class TableRun(NamedTuple):
    """What a table's study gives, and what the importance of its columns needs."""

    findings: Findings
    model: Model
    data: Dataset
    last_fold: Fold
    predicted: Predicted

    def with_importance(self) -> Findings:
        """Only the report shows it, and it takes a further fit."""
        findings = self.findings
        with threadpool_limits(1):
            table = measure_importance(
                self.data, self.last_fold, self.predicted, findings.members, findings.study
            )
        assert findings.stored.advice
        stored = replace(findings.stored, advice=replace(findings.stored.advice, importance=table))
        return replace(findings, importance=table, stored=stored)


def run_table(cases: list[Dataset], selection: Selection, n_jobs: int | None) -> TableRun:
    """The methods train in `n_jobs` processes. Each has one thread, and so rounds as a job does."""
    (source,) = selection.sources
    folds = {
        repeat: cases[repeat.case].folds(split(cases[repeat.case], repeat.folding))
        for repeat in selection.repeats(source)
    }
    racing = selection.racing_repeats()

    def predict(on: dict[Repeat, list[Fold]]) -> Predicted:
        by_job = Parallel(n_jobs)(
            delayed(_predict)(
                cases[repeat.case], own, repeat, each.method, each.recipe, each.decoders
            )
            for each in selection.combinations
            for repeat, own in on.items()
            if selection.study.finishes(each.method, repeat.case)
        )
        return list(chain.from_iterable(by_job))

    first = {repeat: folds[repeat][:1] for repeat in racing}
    rest = {repeat: folds[repeat][1:] for repeat in racing}
    raced = predict(first)
    if selection.race:
        with threadpool_limits(1):
            standings = run_races(cases, raced, selection.study.metric, selection.race)
        selection = selection.after_race(standings)
    study = selection.study
    predicted = predict(folds | rest)
    predicted += [each for each in raced if study.finishes(each[0].method, each[0].case)]

    with threadpool_limits(1):
        runs = Runs.of(cases[0], [each for each in predicted if each[0].is_headline])
        record = record_of(runs, study.datasets[0], study.folds)
        advice = recommend(cases, predicted, study)
        model = fit_model(cases, predicted, advice, study)
    last_fold = next(iter(folds.values()))[-1]
    findings = analyze(StoredResults(study, [record], advice=advice))
    return TableRun(findings, model, cases[0], last_fold, predicted)


def _predict(
    data: Dataset,
    folds: list[Fold],
    repeat: Repeat,
    method: MethodId,
    recipe: Recipe,
    decoders: dict[str, Part],
) -> Predicted:
    libraries = covered_libraries([decode.__module__], [*recipe.parts, *decoders.values()])
    with threadpool_limits(1):
        trained = evaluate(data, folds, recipe, repeat.seed)
        decoded = [
            decode(data, folds, recipe, repeat.seed, trained, group)
            for group in decoder_groups(decoders)
        ]
    made_by = {"provenance": environment(libraries, commit())}
    return [
        (repeat.origin(method), each._replace(record=each.record | made_by))
        for each in (trained.predictions, *decoded)
    ]
