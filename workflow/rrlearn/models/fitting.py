"""Fit the chosen candidate on all rows of a table, as the model to save."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rrlearn.automl.run import BLEND
from rrlearn.ensembles.blend import Blend
from rrlearn.ensembles.two_blends import Known, TwoBlends
from rrlearn.evaluation.setup import differences
from rrlearn.models.card import BlendCard, Card, Promise
from rrlearn.models.drift import take_census
from rrlearn.models.fitted import FittedModel, Predictor
from rrlearn.models.sets import conformal_scores
from rrlearn.recommend.blending import Formula
from rrlearn.recommend.members import (
    FittedMember,
    Member,
    Setups,
    counts_votes,
    fit_members,
)
from rrlearn.scoring.runs import Runs
from rrlearn.study.plain import plain
from rrlearn.study.recipe import KINDS, Part
from rrlearn.support.errors import InputError
from rrlearn.support.references import module_of
from rrlearn.tables.notes import Dependence, ReadingNotes, Telling
from rrlearn.tables.reading import Reading


class TestedBlend(NamedTuple):
    """One blend of a model, before it is fitted on all rows of its case."""

    members: list[Member]
    labels: list[str]  # of the members, as a report names them
    formula: Formula
    held_out: Runs  # the members' predictions in one cross-validation
    setups: Setups  # under which the members were tested


def assemble(
    blends: list[TestedBlend],
    notes: ReadingNotes,
    metric: str,
    seed: int,
    sample_rows: int | None,
    promises: list[Promise],
) -> FittedModel:
    """Fit each blend on all rows. The headline's comes first, and then any for known rows."""
    members = [_fit_as_tested(blend, seed) for blend in blends]
    fitted = [
        Blend([member.classifier for member in own], blend.formula.mixture)
        for blend, own in zip(blends, members, strict=True)
    ]
    data = blends[-1].held_out.data
    classifier: Predictor = fitted[0]
    served: list[np.ndarray | slice] = [slice(None)]  # the held-out rows that each blend would get
    if telling := notes["telling"]:
        classifier = TwoBlends(Known.of(data.table, **telling), fitted[1], fitted[0])
        served.append(_were_known(blends[1].held_out, telling))

    card = Card(
        options=notes["options"],
        dependence=Dependence(**notes["dependence"]),
        metric=metric,
        seed=seed,
        class_sizes=np.bincount(data.labels).tolist(),
        sample_rows=sample_rows,
        blends=list(map(_card_of, blends, members, served)),
        promises=promises,
        censuses=take_census(data.table),
    )
    parameters = {str(member.name): member.chosen or {} for member in blends[0].members}
    name = next(iter(parameters)) if len(parameters) == 1 else str(BLEND)
    columns = tuple(column.without_texts() for column in data.table.columns)
    reading = Reading(**notes["reading"])
    own_parameters = parameters.get(name, parameters)
    return FittedModel(name, own_parameters, columns, data.classes, reading, classifier, card=card)


def _fit_as_tested(blend: TestedBlend, seed: int) -> list[FittedMember]:
    """Fit the members on all rows, and refuse any that is not what its folds have tested."""
    data = blend.held_out.data
    all_rows = data.take(np.arange(len(data.labels)))  # forgets a given split
    fitted = fit_members(blend.members, all_rows, seed)
    for member, final in zip(blend.members, fitted, strict=True):
        if found := differences(final.setup, blend.setups[member.trained]):
            raise InputError(
                f"No model is saved, since the final fit of {member.name} is not the one that was "
                f"tested: {'; '.join(found)}. That is a fault in the method. Run without it."
            )
    return fitted


def _were_known(held_out: Runs, telling: Telling) -> np.ndarray:
    """Mark the held-out rows that were known to their fold. Only such rows reach its blend."""
    run = held_out.any_run
    table = held_out.data.table
    is_known = np.zeros(len(run.row), bool)
    for fold in np.unique(run.fold):
        is_test = run.fold == fold
        known = Known.of(table.take(run.row[~is_test]), **telling)
        is_known[is_test] = known.includes(table.take(run.row[is_test]))
    return is_known


def with_parts(member: Member, change: Callable[[str, Part], Part]) -> Member:
    """The member with each of its parts changed, given the recipe's field that holds it."""
    parts: dict[str, Any] = {
        kind: change(kind, part) for kind in KINDS if (part := getattr(member.recipe, kind))
    }
    decoder = member.decoder and change("decoder", member.decoder)
    return member._replace(recipe=replace(member.recipe, **parts), decoder=decoder)


def _card_of(
    blend: TestedBlend, fitted: list[FittedMember], served: np.ndarray | slice
) -> BlendCard:
    runs = blend.held_out.by_method
    probabilities = blend.formula.apply({name: runs[name][0].probabilities for name in runs})
    return BlendCard(
        labels=blend.labels,
        members=[plain(with_parts(member, _lasting)._asdict()) for member in blend.members],
        scores=conformal_scores(probabilities[served], blend.held_out.any_run.truth[served]),
        rows=[member.rows for member in fitted],
        unconverged=[member.classifier.unconverged() for member in fitted],
        votes=[
            counts_votes(member, final.classifier)
            for member, final in zip(blend.members, fitted, strict=True)
        ],
    )


def _lasting(_: str, part: Part) -> Part:
    """A plug-in goes by the module that loading the model makes of its source."""
    if part.is_plugin:
        return Part(f"{module_of(part.reference).__name__}:{part.name}")
    return part.portable()
