"""Fit a model's methods, with the same settings and shares, on other rows."""

import warnings
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np
import pandas as pd
from pydantic import TypeAdapter
from threadpoolctl import threadpool_limits

from rrlearn.data.dataset import Dataset
from rrlearn.data.folds import Folding, Sample, split
from rrlearn.metrics.display import load_metric
from rrlearn.models.fitting import Calibrated, assemble, with_parts
from rrlearn.models.frames import ARGUMENTS, RowValues, naming_x, one_for_each_row, store
from rrlearn.models.labelled import column_if_there, find_target, read_rows
from rrlearn.models.model import Model
from rrlearn.parts import BINARIZATIONS, DECODERS, ENSEMBLES, LEARNERS
from rrlearn.recommend.blending import Unseen, calibrate
from rrlearn.recommend.members import Member, Setups, fit_members
from rrlearn.study.names import BLEND, MethodId
from rrlearn.study.plugins import plugin_part
from rrlearn.study.recipe import KINDS, Part, Recipe
from rrlearn.study.schema import LearnerSettings, read_study
from rrlearn.support.callers import option_name
from rrlearn.support.errors import InputError
from rrlearn.support.files import CONFIG
from rrlearn.support.stored_types import find
from rrlearn.support.validation import checked
from rrlearn.tables.cells import fold_case
from rrlearn.tables.checks.limits import LIMITS
from rrlearn.tables.notes import Dependence, ReadingNotes
from rrlearn.tables.options import FileOptions, TableOptions
from rrlearn.tables.read import Precedent, read_cases
from rrlearn.tables.values import tidy

FOLDS = 3  # for calibration alone. They cost two more fits, where five folds would cost four.


def refit_on_frame(
    model: Model, frame: pd.DataFrame, y: Any, given: RowValues, options: dict[str, Any]
) -> Model:
    """Store the rows as a table, as `compare` does, with the labels under the model's name."""
    names = list(map(str, frame.columns))
    target = options.pop("target", None)
    if y is None:
        cells = read_rows(model, frame, FileOptions())
        target = find_target(model, cells, target)
        y = frame.iloc[:, list(map(tidy, names)).index(target)]
    target = target or (model._card.options["target"] if model._card else "target")
    others = frame.loc[:, [fold_case(name) != fold_case(target) for name in names]]
    labels = one_for_each_row("y", y, len(frame)).rename(target)
    with TemporaryDirectory(prefix="rrlearn-") as folder:
        file = Path(folder, "X.parquet")
        with naming_x(file):
            return refit(model, file, options | store(others, labels, given, file).options)


def refit(model: Model, file: Path, given: dict[str, Any]) -> Model:
    """`given` are options for reading the file, which overrule those that the model keeps."""
    card = model._card
    labels, members = _members(model)
    earlier = card.dependence if card else Dependence()
    precedent = Precedent(model._columns, model._classes, model._reading, earlier)
    cases, dependence = read_cases(_options(model, file, given), precedent=precedent)
    notes = cast(ReadingNotes, cases[0].notes)
    for warning in [*notes["warnings"], *_warn_of_ties(dependence, earlier, notes)]:
        warnings.warn(warning, stacklevel=3)

    metric, seed, sample_rows = (
        (card.metric, card.seed, card.sample_rows) if card else ("error", 1, None)
    )
    folding = Folding(FOLDS, seed, Sample(sample_rows, seed) if sample_rows else None)
    blends = []
    with threadpool_limits(1):  # which rounds as a run does
        for place in (0, -1) if notes["telling"] else (0,):
            blends.append(_calibrated(members[place], labels[place], cases[place], folding, metric))
        refitted = assemble(blends, notes, metric, seed, sample_rows, promises=[])

    interface = model._interface and model._interface.with_classes(refitted._classes)
    return replace(refitted, _interface=interface, _plugins=model._plugins)


def _options(model: Model, file: Path, given: dict[str, Any]) -> TableOptions:
    kept = model._reading.model_dump(include={"missing", *LIMITS})
    kept |= model._card.options if model._card else {}
    options = kept | {"numeric": model._reading.lenient} | given | {"file": str(file)}
    if model._card and not model._interface:
        return checked(TableOptions, options, "The options")

    # Such a model was given its labels, groups, times and weights apart from its columns.
    reading = {key: options[key] for key in options.keys() & FileOptions.model_fields}
    cells = read_rows(model, file, checked(FileOptions, reading, "The options"))
    options["target"] = find_target(model, cells, given.get("target"))
    for role in ARGUMENTS.keys() & kept.keys() - given.keys():
        if not column_if_there(cells, kept[role]):
            raise InputError(
                f"The model was made with a {role} for each row, and so its refit needs one too. "
                f"Set the option '{option_name(role)}'."
            )
    return checked(TableOptions, options, "The options")


def _warn_of_ties(found: Dependence, earlier: Dependence, notes: ReadingNotes) -> list[str]:
    """Say so if these rows depend on each other in a way that the earlier ones did not."""
    if all(getattr(found, tie) == getattr(earlier, tie) for tie in ("copies", "entity", "drifts")):
        return []
    headline = notes["cases"][0]
    return [
        f"These rows are split otherwise than the earlier ones. The model is calibrated for new "
        f"rows {headline['meaning']}, on folds that are {headline['folds']}."
    ]


def _calibrated(
    members: list[Member], labels: list[str], data: Dataset, folding: Folding, metric: str
) -> Calibrated:
    """Cross-validate the members, and calibrate them on what they predicted."""
    rows = [np.empty(0, int)]
    probabilities = {member.name: [np.empty((0, len(data.classes)))] for member in members}
    setups: Setups = defaultdict(list)
    for fold in data.folds(split(data, folding)):
        rows.append(fold.test)
        test = data.table.take(fold.test)
        fitted = fit_members(members, data.take(fold.train), folding.seed)
        for member, (classifier, setup, _) in zip(members, fitted, strict=True):
            probabilities[member.name].append(classifier.predict(test).probabilities)
            setups[member.trained].append(setup)

    tested_rows = np.concatenate(rows)
    tested = data.take(tested_rows)
    weights = tested.table.weights
    if load_metric(metric).balanced:
        weights = weights / np.bincount(tested.labels, weights)[tested.labels]
    joined = {name: np.vstack(own) for name, own in probabilities.items()}
    held_out = Unseen(joined, tested.labels, weights)
    formula = calibrate({member.name: member.share for member in members}, held_out)
    folds = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    return Calibrated(data, members, labels, formula, setups, held_out, tested_rows, folds)


def _members(model: Model) -> tuple[list[list[str]], list[list[Member]]]:
    """The labels and the members of each of the model's blends."""
    if model._card is None:
        members = _usual_members(model)
        return [[str(member.name) for member in members]], [members]

    def restored(kind: str, part: Part) -> Part:
        if part.reference in KINDS[kind]:
            return part.restored(KINDS[kind])
        if not model._plugins.names:  # and so it was loaded without trust
            raise InputError(f"The model names the {kind} '{part.reference}', which is unknown.")
        return plugin_part(kind.removeprefix("tuning_"), part.reference, Path())

    blends = model._card.blends
    stored = TypeAdapter(list[list[Member]]).validate_python([blend.members for blend in blends])
    by_blend = [[with_parts(member, restored) for member in own] for own in stored]
    return [blend.labels for blend in blends], by_blend


def _usual_members(model: Model) -> list[Member]:
    """A model without a card names its methods and their tuned parameters, but no other setting."""
    chosen = model.parameters if model.method == str(BLEND) else {model.method: model.parameters}
    blends = list(find("blend", model._classifier))
    shares = blends[-1].mixture.shares if blends else [1.0]
    learners = read_study(CONFIG / "table.yaml").learners
    members = []
    for (text, own), share in zip(chosen.items(), shares, strict=True):
        try:
            name = MethodId.parse(text)
            recipe = Recipe(
                Part(LEARNERS[name.learner]),
                Part(BINARIZATIONS[name.binarization]),
                Part(ENSEMBLES[name.ensemble]),
                params=learners.get(name.learner, LearnerSettings()).params,
            )
            decoder = None if name.has_default_decoder else Part(DECODERS[name.decoder])
        except (KeyError, ValueError):
            raise InputError(
                f"An earlier rrlearn saved this model, which does not say what '{text}' stands "
                "for. Run its study again on the new rows."
            ) from None
        members.append(Member(name, share, recipe, own, decoder))
    warnings.warn(
        "An earlier rrlearn saved this model with its tuned parameters alone. Its other settings "
        "are taken to be the defaults of rrlearn run, and its metric to be the error.",
        stacklevel=5,
    )
    return members
