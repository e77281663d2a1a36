"""Fit a model's methods, with the same settings and shares, on other rows."""

import warnings
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import pandas as pd
from pydantic import TypeAdapter
from threadpoolctl import threadpool_limits

from rrlearn.automl.blending import OutOfFoldProbabilities, calibrate
from rrlearn.automl.model.card import Card
from rrlearn.automl.model.fitted import SAVED_EARLIER, FittedModel
from rrlearn.automl.model.fitting import BlendMember, TestedBlend, assemble, setups_in, with_parts
from rrlearn.automl.model.labelled import (
    ARGUMENTS,
    RowValues,
    find_target,
    naming_x,
    one_for_each_row,
    read_rows,
    store,
)
from rrlearn.automl.model.plugins import Plugins
from rrlearn.data.dataset import Dataset, Folding, Sample, split
from rrlearn.data.reader.cells import fold_case, tidy
from rrlearn.data.reader.notes import Dependence, ReadingNotes
from rrlearn.data.reader.options import LIMITS, FileOptions, TableOptions
from rrlearn.data.reader.read import Precedent, read_cases
from rrlearn.methods.metrics.display import load_metric
from rrlearn.methods.names import MethodId
from rrlearn.methods.recipe import KINDS, Part
from rrlearn.study.description import Origin
from rrlearn.study.evaluation.decode import decode
from rrlearn.study.evaluation.evaluate import CrossValidation, evaluate
from rrlearn.study.plugins import plugin_part
from rrlearn.study.results.runs import Predicted, Runs
from rrlearn.support.errors import InputError
from rrlearn.support.messages import checked, option_name

FOLDS = 3  # for calibration alone. They cost two more fits, where five folds would cost four.


def refit_on_frame(
    model: FittedModel, frame: pd.DataFrame, y: Any, given: RowValues, options: dict[str, Any]
) -> FittedModel:
    """Store the rows as a table, as `compare` does, with the labels under the model's name."""
    kept_name = _card_of(model).options["target"]
    names = list(map(str, frame.columns))
    target = options.pop("target", None)
    if y is None:
        cells = read_rows(model, frame, FileOptions())
        target = find_target(model, cells, target)
        y = frame.iloc[:, list(map(tidy, names)).index(target)]
    target = target or kept_name
    others = frame.loc[:, [fold_case(name) != fold_case(target) for name in names]]
    labels = one_for_each_row("y", y, len(frame)).rename(target)
    with TemporaryDirectory(prefix="rrlearn-") as folder:
        file = Path(folder, "X.parquet")
        with naming_x(file):
            return refit(model, file, options | store(others, labels, given, file).options)


def refit(model: FittedModel, file: Path, given: dict[str, Any]) -> FittedModel:
    """Refit a model on a file. The `given` options overrule those that the model keeps."""
    card = _card_of(model)
    members = _members(card, model.plugins)
    earlier = card.dependence
    precedent = Precedent(model.columns, model.classes, model.reading, earlier)
    cases, dependence = read_cases(_options(model, file, given), precedent=precedent)
    notes = cast(ReadingNotes, cases[0].notes)
    for warning in [*notes["warnings"], *_warn_of_ties(dependence, earlier, notes)]:
        warnings.warn(warning, stacklevel=3)

    seed = card.seed
    folding = Folding(FOLDS, seed, Sample(card.sample_rows, seed) if card.sample_rows else None)
    blends = []
    with threadpool_limits(1):  # which rounds as a run does
        for index in (0, -1) if notes["telling"] else (0,):
            blends.append(
                _cross_validated(
                    members[index], card.blends[index].labels, cases[index], folding, card.metric
                )
            )
        refitted = assemble(blends, notes, card.metric, seed, card.sample_rows, promises=[])

    interface = model.interface and model.interface.with_classes(refitted.classes)
    return replace(refitted, interface=interface, plugins=model.plugins)


def _card_of(model: FittedModel) -> Card:
    if model.card is None:
        raise InputError(f"This model cannot be refitted. {SAVED_EARLIER}")
    return model.card


def _options(model: FittedModel, file: Path, given: dict[str, Any]) -> TableOptions:
    kept = model.reading.model_dump(include={"missing", *LIMITS})
    kept |= _card_of(model).options
    options = kept | {"numeric": model.reading.lenient} | given | {"file": str(file)}
    if not model.interface:
        return checked(TableOptions, options, "The options")

    # Such a model was given its labels, groups, times and weights apart from its columns.
    reading = {key: options[key] for key in options.keys() & FileOptions.model_fields}
    cells = read_rows(model, file, checked(FileOptions, reading, "The options"))
    options["target"] = find_target(model, cells, given.get("target"))
    for role in ARGUMENTS.keys() & kept.keys() - given.keys():
        if not cells.column_if_there(kept[role]):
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


def _cross_validated(
    members: list[BlendMember], labels: list[str], data: Dataset, folding: Folding, metric: str
) -> TestedBlend:
    """Evaluate the members as a study would, and calibrate them on what they predicted."""
    folds = data.folds(split(data, folding))
    trained: dict[MethodId, CrossValidation] = {}
    predicted: Predicted = []
    for member in members:
        arguments = (data, folds, member.settled_recipe, folding.seed)
        if member.trained not in trained:
            trained[member.trained] = evaluate(*arguments)
            predicted.append((Origin(member.trained), trained[member.trained].predictions))
        if member.decoder:
            decoders = {member.name.decoder: member.decoder}
            predicted.append(
                (Origin(member.trained), decode(*arguments, trained[member.trained], decoders))
            )

    runs = Runs.of(data, predicted)
    held_out = OutOfFoldProbabilities.of(
        {member.name: runs.by_method[member.name] for member in members}, load_metric(metric)
    )
    blend = calibrate({member.name: member.share for member in members}, held_out)
    return TestedBlend(members, labels, blend, runs, setups_in(predicted))


def _members(card: Card, plugins: Plugins) -> list[list[BlendMember]]:
    """Restore the members of each of a model's blends."""

    def restored(kind: str, part: Part) -> Part:
        if part.reference in KINDS[kind]:
            return part.restored(KINDS[kind])
        if not plugins.names:  # and so it was loaded without trust
            raise InputError(f"The model names the {kind} '{part.reference}', which is unknown.")
        return plugin_part(kind.removeprefix("tuning_"), part.reference, Path())

    stored = TypeAdapter(list[list[BlendMember]]).validate_python(
        [blend.members for blend in card.blends]
    )
    return [[with_parts(member, restored) for member in members] for members in stored]
