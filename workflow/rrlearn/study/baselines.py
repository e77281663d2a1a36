"""A study's `baselines`: stored results, whose methods it compares with and does not train."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from rrlearn.methods.names import MethodId
from rrlearn.methods.recipe import Recipe
from rrlearn.study.description import DatasetDescription, Status, StudyDescription
from rrlearn.study.plain import plain
from rrlearn.study.schema import LearnerSettings, Study
from rrlearn.support.errors import InputError

SHARED_SETTINGS = ("seed", "folds", "repeats", "tested_rows")
# The fields of a recipe that each part of a method's name stands for.
MEANINGS = {
    "learner": ("learner", "params", "tuning", "scale"),
    "binarization": ("binarization", "size"),
    "ensemble": ("ensemble", "ensemble_params"),
}


class Baseline(NamedTuple):
    """One study's stored results."""

    path: Path
    study: StudyDescription


def inheriting(study: Study, baselines: list[Baseline]) -> Study:
    """Give the study the baselines' data sets, folds and learners, unless it sets its own."""
    described = [dataset for baseline in baselines for dataset in baseline.study.datasets]
    builtin = [
        dataset.id.whole.listed
        for dataset in described
        if dataset.is_main and not dataset.user_table
    ]
    inherited: dict[str, Any] = {key: getattr(baselines[0].study, key) for key in SHARED_SETTINGS}
    inherited["datasets"] = tuple(dict.fromkeys(builtin))
    inherited["sample_rows"] = {
        dataset.id.name: dataset.sample.size
        for dataset in reversed(described)
        if dataset.sample and not dataset.sample.n_rows
    }
    changes = {key: value for key, value in inherited.items() if key not in study.model_fields_set}
    if "datasets" not in changes:
        changes["datasets"] = tuple(_as_stored(listed, described) for listed in study.datasets)
    return study.model_copy(update=changes | {"learners": _learners(baselines) | study.learners})


def _as_stored(listed: str, described: list[DatasetDescription]) -> str:
    """Give a data set's bare name the split that the baselines have for it."""
    stored = [dataset.id.whole.listed for dataset in described if dataset.id.name == listed]
    return listed if listed in stored or not stored else stored[0]


def _learners(baselines: list[Baseline]) -> dict[str, LearnerSettings]:
    return {
        method.learner: LearnerSettings(
            base=recipe.learner.name,
            label=baseline.study.learner_labels.get(method.learner),
            params=recipe.params,
            tune=recipe.tuning,
        )
        for baseline in reversed(baselines)
        for method, recipe in baseline.study.recipes.items()
        if not recipe.learner.is_plugin
    }


def with_baseline(study: StudyDescription, baseline: Baseline) -> StudyDescription:
    """Add to a study the stored methods that it lacks, on the data sets that it has."""
    stored = baseline.study
    _check_rows(study, baseline)
    _check_names(study, baseline)
    datasets = {dataset.id for dataset in study.datasets}
    known = {(cell.dataset, cell.method) for cell in study.cells}
    trained = study.recipes.keys() - study.stored.keys()
    cells = [
        cell
        for cell in stored.cells
        if cell.status == Status.DONE
        and cell.dataset in datasets
        and cell.method not in trained
        and (cell.dataset, cell.method) not in known
    ]
    methods = dict.fromkeys(cell.method for cell in cells if cell.method not in study.recipes)
    return replace(
        study,
        cells=(*study.cells, *cells),
        recipes=study.recipes | {method: stored.recipes[method] for method in methods},
        stored=study.stored
        | {method: stored.stored.get(method, stored.name) for method in methods},
        decoders=stored.decoders | study.decoders,
        learner_labels=stored.learner_labels | study.learner_labels,
        ensemble_labels=stored.ensemble_labels | study.ensemble_labels,
    )


def _check_rows(study: StudyDescription, baseline: Baseline) -> None:
    """Check what planning can know. The analysis compares the rows and folds themselves."""
    stored = baseline.study
    for key in SHARED_SETTINGS:
        if getattr(study, key) != getattr(stored, key):
            raise _refusal(
                baseline,
                f"it has {key}={getattr(stored, key)} and this study {getattr(study, key)}, so "
                "their folds differ",
            )
    theirs = {dataset.id: dataset for dataset in stored.datasets}
    shared = [dataset for dataset in study.datasets if dataset.id in theirs]
    if not shared:
        raise _refusal(
            baseline,
            "the two share no data set. Its tables must be listed under 'tables' by the same "
            "names, and any 'sweep' repeated",
        )
    unshared = {dataset.name: dataset.whole for dataset in theirs}
    for dataset in shared:
        unshared.pop(dataset.id.name, None)
    for ours in study.main_datasets:
        if ours.name in unshared and ours.whole not in {dataset.whole for dataset in theirs}:
            listed = unshared[ours.name].listed
            raise _refusal(baseline, f"it has other folds of '{ours.name}'. List '{listed}'")
    for dataset in shared:
        if reason := _difference(dataset, theirs[dataset.id]):
            raise _refusal(baseline, reason)


def _difference(ours: DatasetDescription, theirs: DatasetDescription) -> str | None:
    name = ours.id.name
    checksums = [dataset.user_table and dataset.user_table.checksum for dataset in (ours, theirs)]
    if checksums[0] != checksums[1]:
        return f"its data set '{name}' has other rows, other columns or another split"
    if ours.sample != theirs.sample:
        sizes = [
            f"{dataset.sample.size:,}" if dataset.sample else "all" for dataset in (theirs, ours)
        ]
        return (
            f"it took {sizes[0]} rows of '{name}', and this study {sizes[1]}. Check 'sample_rows'"
        )
    return None


def _check_names(study: StudyDescription, baseline: Baseline) -> None:
    """Refuse a name that would stand for two things in one report."""
    for part, fields in MEANINGS.items():
        ours = _meanings(study.recipes, part, fields)
        for name, meaning in _meanings(baseline.study.recipes, part, fields).items():
            if ours.get(name, meaning) != meaning:
                raise _refusal(
                    baseline, f"its {part} '{name}' has other settings. Give yours another name"
                )


def _meanings(
    recipes: dict[MethodId, Recipe], part: str, fields: tuple[str, ...]
) -> dict[str, Any]:
    return {
        getattr(method, part): plain([getattr(recipe.portable(), name) for name in fields])
        for method, recipe in recipes.items()
    }


def _refusal(baseline: Baseline, reason: str) -> InputError:
    return InputError(f"The baseline {baseline.path} cannot be compared with: {reason}.")
