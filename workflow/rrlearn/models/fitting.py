"""Fit the chosen candidate on all rows of a table, as the model to save."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.ensembles.blend import Blend
from rrlearn.ensembles.two_blends import Known, TwoBlends
from rrlearn.evaluation.setup import differences
from rrlearn.metrics.display import load_metric
from rrlearn.models.card import BlendCard, Card, Promise
from rrlearn.models.drift import take_census
from rrlearn.models.model import Model, Predictor
from rrlearn.models.plugins import Plugins
from rrlearn.models.sets import conformal_scores
from rrlearn.recommend.blending import Formula, Unseen
from rrlearn.recommend.members import (
    FittedMember,
    Member,
    Setups,
    choices_in,
    counts_votes,
    fit_members,
    members_of,
    setups_in,
)
from rrlearn.recommend.recommend import Advice
from rrlearn.report.words import Words
from rrlearn.scoring.runs import Predicted, Runs
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import BLEND, HOLD_OUT
from rrlearn.study.plain import plain
from rrlearn.study.recipe import KINDS, Part
from rrlearn.support.errors import InputError
from rrlearn.support.references import module_of
from rrlearn.tables.notes import Dependence, ReadingNotes, Telling
from rrlearn.tables.reading import Reading


class Calibrated(NamedTuple):
    """One blend of a model, before it is fitted on all rows of its case."""

    data: Dataset
    members: list[Member]
    labels: list[str]
    formula: Formula
    setups: Setups  # under which the members were tested
    held_out: Unseen
    rows: np.ndarray  # of each held-out prediction, like the next
    folds: np.ndarray


def fit_model(
    cases: list[Dataset], predicted: Predicted, advice: Advice, study: StudyDescription
) -> Model:
    """The model that a comparison ends in."""
    (dataset,) = study.datasets
    blends = []
    for case, table in zip(
        study.table.choosing_cases, (advice.members, advice.known_members), strict=False
    ):
        formula = Formula.from_table(table)
        own = [each for each in predicted if each[0].case == case]
        # A test file's rows only score, so its case is calibrated on folds of the training rows.
        wanted = (0, dataset.id.split == HOLD_OUT)
        runs = Runs.of(cases[case], [x for x in own if (x[0].repeat, x[0].validates) == wanted])
        by_member = {member: runs.by_method[member] for member in formula.members}
        held_out = Unseen.of(by_member, load_metric(study.metric))
        members = members_of(formula, study, choices_in(own))
        labels = list(map(Words(study).method, formula.members))
        tested = (runs.any_run.row, runs.any_run.fold)
        setups = setups_in(own)
        blends.append(Calibrated(cases[case], members, labels, formula, setups, held_out, *tested))
    notes = study.table.notes
    promises = [
        Promise(case["meaning"], row.loss, row.low, row.high)
        for case, row in zip(notes["cases"], advice.expected.itertuples(), strict=True)
    ]
    sample_rows = dataset.sample.size if dataset.sample else None
    model = assemble(blends, notes, study.metric, study.seed, sample_rows, promises)
    parts = [part for blend in blends for member in blend.members for part in member.parts]
    references = dict.fromkeys(part.reference for part in parts if part.is_plugin)
    return replace(model, _plugins=Plugins.of(list(references)))


def assemble(
    blends: list[Calibrated],
    notes: ReadingNotes,
    metric: str,
    seed: int,
    sample_rows: int | None,
    promises: list[Promise],
) -> Model:
    """Fit each blend on all rows. The headline's comes first, and then any for known rows."""
    members = [_fit_as_tested(blend, seed) for blend in blends]
    fitted = [
        Blend([member.classifier for member in own], blend.formula.mixture)
        for blend, own in zip(blends, members, strict=True)
    ]
    data = blends[-1].data
    classifier: Predictor = fitted[0]
    if telling := notes["telling"]:
        classifier = TwoBlends(Known.of(data.table, **telling), fitted[1], fitted[0])
        for_known = blends[1].held_out.take(_were_known(blends[1], telling))
        blends = [blends[0], blends[1]._replace(held_out=for_known)]
    card = Card(
        options=notes["options"],
        dependence=Dependence(**notes["dependence"]),
        metric=metric,
        seed=seed,
        class_sizes=np.bincount(data.labels).tolist(),
        sample_rows=sample_rows,
        blends=list(map(_card_of, blends, members)),
        promises=promises,
        censuses=take_census(data.table),
    )
    parameters = {str(member.name): member.chosen or {} for member in blends[0].members}
    name = next(iter(parameters)) if len(parameters) == 1 else str(BLEND)
    columns = tuple(column.without_texts() for column in data.table.columns)
    reading = Reading(**notes["reading"])
    own_parameters = parameters.get(name, parameters)
    return Model(name, own_parameters, columns, data.classes, reading, classifier, _card=card)


def _fit_as_tested(blend: Calibrated, seed: int) -> list[FittedMember]:
    """Fit the members on all rows, and refuse any that is not what its folds have tested."""
    all_rows = blend.data.take(np.arange(len(blend.data.labels)))  # forgets a given split
    fitted = fit_members(blend.members, all_rows, seed)
    for member, final in zip(blend.members, fitted, strict=True):
        if found := differences(final.setup, blend.setups[member.trained]):
            raise InputError(
                f"No model is saved, since the final fit of {member.name} is not the one that was "
                f"tested: {'; '.join(found)}. That is a fault in the method. Run without it."
            )
    return fitted


def _were_known(blend: Calibrated, telling: Telling) -> np.ndarray:
    """The held-out rows that were known to their fold. Only such rows will reach this blend."""
    is_known = np.zeros(len(blend.rows), bool)
    for fold in np.unique(blend.folds):
        is_test = blend.folds == fold
        known = Known.of(blend.data.table.take(blend.rows[~is_test]), **telling)
        is_known[is_test] = known.includes(blend.data.table.take(blend.rows[is_test]))
    return is_known


def with_parts(member: Member, change: Callable[[str, Part], Part]) -> Member:
    """The member with each of its parts changed, given the recipe's field that holds it."""
    parts: dict[str, Any] = {
        kind: change(kind, part) for kind in KINDS if (part := getattr(member.recipe, kind))
    }
    decoder = member.decoder and change("decoder", member.decoder)
    return member._replace(recipe=replace(member.recipe, **parts), decoder=decoder)


def _card_of(blend: Calibrated, fitted: list[FittedMember]) -> BlendCard:
    probabilities = blend.formula.apply(blend.held_out.probabilities)
    return BlendCard(
        labels=blend.labels,
        members=[plain(with_parts(member, _lasting)._asdict()) for member in blend.members],
        scores=conformal_scores(probabilities, blend.held_out.truth),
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
