"""Fit a model's methods, with the same settings and shares, on other rows."""

import warnings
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
from rrlearn.models.checks import find
from rrlearn.models.fitting import Calibrated, assemble, with_parts
from rrlearn.models.frames import RowValues, store
from rrlearn.models.labelled import find_target, read_rows
from rrlearn.models.model import Interface, Model
from rrlearn.parts import BINARIZATIONS, DECODERS, ENSEMBLES, LEARNERS
from rrlearn.recommend.blending import Unseen, calibrate
from rrlearn.recommend.members import Member, fit_members
from rrlearn.study.names import BLEND, MethodId
from rrlearn.study.plugins import plugin_part
from rrlearn.study.recipe import KINDS, Part, Recipe
from rrlearn.study.schema import LearnerSettings, read_study
from rrlearn.support.errors import InputError
from rrlearn.support.files import CONFIG
from rrlearn.support.validation import checked
from rrlearn.tables.checks.limits import LIMITS
from rrlearn.tables.notes import ReadingNotes
from rrlearn.tables.options import FileOptions, TableOptions
from rrlearn.tables.read import read_cases

FOLDS = 3  # for calibration alone. They cost two more fits, where five folds would cost four.


def refit_on_frame(
    model: Model, frame: pd.DataFrame, y: Any, given: RowValues, options: dict[str, Any]
) -> Model:
    """The rows are stored as a table, as `compare` stores them."""
    keeps_types = y is not None or model._interface
    if y is None:
        cells = read_rows(model, frame, FileOptions())
        target = find_target(model, cells, options.pop("target", None))
        y = frame.iloc[:, list(cells.columns).index(target)]
    with TemporaryDirectory(prefix="rrlearn-") as folder:
        file = Path(folder, "X.parquet")
        stored = store(frame, y, given, file)
        del stored.options["data"]
        if not keeps_types:  # so the new model finds the classes under the same name
            stored.options["target"] = target
        try:
            refitted = refit(model, file, options | stored.options)
        except InputError as error:
            raise InputError(str(error).replace(str(file), "X")) from None
    return replace(refitted, _interface=stored.interface if keeps_types else None)


def refit(model: Model, file: Path, given: dict[str, Any]) -> Model:
    """`given` are options for reading the file, which overrule those that the model keeps."""
    card = model._card
    labels, members = _members(model)
    kept = model._reading.model_dump(include={"missing", *LIMITS}) | (card.options if card else {})
    options = kept | {"numeric": model._reading.lenient} | given | {"file": str(file)}
    if "target" not in given and (model._interface or not card):
        reading = FileOptions(
            **{key: given[key] for key in given.keys() & FileOptions.model_fields}
        )
        options["target"] = find_target(model, read_rows(model, file, reading), None)
    table_options = checked(TableOptions, options, "The options")
    cases = read_cases(table_options, card.dependence if card else None, model._columns).datasets
    notes = cast(ReadingNotes, cases[0].notes)
    for warning in notes["warnings"]:
        warnings.warn(warning, stacklevel=3)

    metric, seed, sample_rows = (
        (card.metric, card.seed, card.sample_rows) if card else ("error", 1, None)
    )
    folding = Folding(FOLDS, seed, Sample(sample_rows, seed) if sample_rows else None)
    blends = []
    with threadpool_limits(1):  # which rounds as a run does
        for place in (0, -1) if notes["telling"] else (0,):
            held_out, *tested = _held_out(
                members[place], cases[place], folding, load_metric(metric).balanced
            )
            formula = calibrate({each.name: each.share for each in members[place]}, held_out)
            blends.append(
                Calibrated(cases[place], members[place], labels[place], formula, held_out, *tested)
            )
        refitted = assemble(blends, notes, metric, seed, sample_rows, promises=[])
    interface = model._interface
    if interface and set(interface.spellings) != set(refitted._classes):
        interface = Interface(interface.names, refitted.classes_, list(refitted._classes))
    return replace(refitted, _interface=interface, _plugins=model._plugins)


def _held_out(
    members: list[Member], data: Dataset, folding: Folding, balanced: bool
) -> tuple[Unseen, np.ndarray, np.ndarray]:
    """Each member's probabilities in a cross-validation, with the row and the fold of each."""
    rows = [np.empty(0, int)]
    probabilities = {member.name: [np.empty((0, len(data.classes)))] for member in members}
    for fold in data.folds(split(data, folding)):
        classifiers = fit_members(members, data.take(fold.train), folding.seed)
        rows.append(fold.test)
        for own, classifier in zip(probabilities.values(), classifiers, strict=True):
            own.append(classifier.predict(data.table.take(fold.test)).probabilities)
    tested = data.take(np.concatenate(rows))
    weights = tested.table.weights
    if balanced:
        weights = weights / np.bincount(tested.labels, weights)[tested.labels]
    joined = {name: np.vstack(own) for name, own in probabilities.items()}
    folds = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    return Unseen(joined, tested.labels, weights), np.concatenate(rows), folds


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
