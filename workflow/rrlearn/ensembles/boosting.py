"""Boosting in the manner of C5.0, for any learner that takes row weights.

Unlike AdaBoost it adds weight to wrong rows instead of multiplying it, and gives up on rows that
can no longer be won. So it survives noisy labels. All problems of a batch advance together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from rrlearn.data.table import Table
from rrlearn.ensembles.method import Ensemble, Method
from rrlearn.learners.base import Models, Problems, Trainer, offsets
from rrlearn.support.errors import InputError, require
from rrlearn.support.jit import compiled
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label

NONE = -1
SEED_STEP = np.uint64(0xD1B54A32D192ED03)


def boost(method: Method, rounds: int = 10) -> Method:
    require("rounds", rounds, at_least=1, whole=True)
    if method.learner.boosts:
        raise InputError("The learner boosts already, so it cannot be boosted.")
    if not method.learner.weighted:
        raise InputError("Boosting needs a learner that takes row weights (sample_weight).")
    booster = partial(_Booster, rounds=rounds)
    return method._replace(wrappers=(*method.wrappers, booster), rounds=method.rounds * rounds)


class _Booster(Trainer):
    def __init__(self, trainer: Trainer, rounds: int) -> None:
        self.trainer, self.view, self.rounds = trainer, trainer.view, rounds

    def fit(self, problems: Problems) -> Models:
        entries, owners = problems.entries, problems.owners()
        factors = np.ones(len(entries))  # on the rows' own weights; 0 once a row is out
        votes = np.zeros((len(entries), problems.n_classes))
        members = np.full((len(problems.seeds), self.rounds), NONE)
        fitted: list[Models] = []
        first_sizes = None
        for done in range(self.rounds):
            places = np.flatnonzero(factors)
            if len(places) == 0:
                break
            counts = np.bincount(owners[places], minlength=len(members))
            going = np.flatnonzero(counts)
            live = entries[places]
            live["weight"] *= factors[places]
            seeds = problems.seeds[going] + np.full(1, done, np.uint64) * SEED_STEP
            limits = None if first_sizes is None else first_sizes[going]
            batch = Problems(live, offsets(counts[going]), seeds, problems.n_classes, limits)
            models = self.trainer.fit(batch)

            sizes, kept = models.sizes(), np.ones(len(going), bool)
            if sizes is not None:
                first_sizes = sizes[:, 0] if done == 0 else first_sizes
                kept = sizes[:, 1] > 0  # a model without conditions ends the boosting
            scores = models.score(self.view, batch.owners(), live["row"].astype(np.int64))
            shares = models.class_probabilities(scores)
            left = self.rounds - 1 - done
            reach = left if done >= self.rounds // 2 else self.rounds
            _reweight(entries, places, batch.start, shares, reach, factors, votes, kept)
            kept |= done == 0
            members[going[kept], done] = sum(map(len, fitted)) + np.flatnonzero(kept)
            fitted.append(models)
        if self.rounds > 2:  # two models cannot outvote each other
            members[members[:, 2] == NONE, 1] = NONE
        return BoostedModels(fitted[0].join(fitted[1:]), members, problems.n_classes)


@compiled
def _reweight(
    entries: np.ndarray,
    places: np.ndarray,
    start: np.ndarray,
    shares: np.ndarray,
    reach: int,
    factors: np.ndarray,
    votes: np.ndarray,
    kept: np.ndarray,
) -> None:
    """Count a round's votes, update the factors, and unmark the models that are too poor."""
    missed = np.empty(len(places), np.bool_)
    for problem in range(len(kept)):
        own = range(start[problem], start[problem + 1])
        right = wrong = wrong_rows = 0.0
        for at in own:
            place, choice = places[at], 0
            for label in range(1, shares.shape[1]):
                choice = label if shares[at, label] > shares[at, choice] else choice
            votes[place, choice] += shares[at, choice]
            missed[at], weight = choice != entries[place].label, entries[place].weight
            right += weight * factors[place] * (not missed[at])
            wrong += weight * factors[place] * missed[at]
            wrong_rows += weight * missed[at]
        kept[problem] &= wrong < 0.49 * (right + wrong)
        goes_on, shift = kept[problem] and wrong >= 0.1, (right - wrong) / 4
        rows = total = 0.0
        for at in own:
            place, lead = places[at], 0.0
            for vote in votes[place]:
                lead = max(lead, vote - votes[place, entries[place].label])
            if not goes_on or lead > reach:
                factors[place] = 0.0
                continue
            if missed[at]:
                factors[place] += shift / wrong_rows
            else:
                factors[place] = max(factors[place] * (1 - shift / right), 0.001)
            rows += entries[place].weight
            total += entries[place].weight * factors[place]
        if total > 0:
            for at in own:
                factors[places[at]] *= rows / total


@stored("boosted_models")
@dataclass(frozen=True)
class BoostedModels(Models):
    """Each member gives the class that it predicts its confidence in it."""

    models: Models
    members: np.ndarray  # (boosted models, rounds), indices into `models` or NONE
    n_classes: int

    @property
    def chunk_rows(self) -> int:  # type: ignore[override]
        return self.models.chunk_rows

    def __len__(self) -> int:
        return len(self.members)

    def view(self, table: Table) -> Any:
        return self.models.view(table)

    def score(self, view: Any, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        votes, counts = np.zeros((len(rows), self.n_classes)), (self.members != NONE).sum(axis=1)
        asked = np.arange(len(rows))
        for done in range(counts.max()):
            asked = asked[counts[models[asked]] > done]
            scores = self.models.score(view, self.members[models[asked], done], rows[asked])
            _add_votes(votes, asked, self.models.class_probabilities(scores), counts[models] == 1)
        votes /= votes.sum(axis=1, keepdims=True)
        return np.diff(votes) if self.n_classes == 2 else votes

    def join(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        firsts = offsets([len(part.models) for part in parts])
        members = [
            np.where(part.members == NONE, NONE, part.members + first)
            for part, first in zip(parts, firsts, strict=False)
        ]
        models = self.models.join([part.models for part in others])
        return type(self)(models, np.vstack(members), self.n_classes)

    def sizes(self) -> np.ndarray | None:
        sizes = self.models.sizes()
        used = (self.members != NONE)[:, :, None]
        return None if sizes is None else (sizes[self.members] * used).sum(axis=1)


@compiled
def _add_votes(votes: np.ndarray, asked: np.ndarray, shares: np.ndarray, alone: np.ndarray) -> None:
    """A model without fellow members keeps all of its probabilities."""
    for at in range(len(asked)):
        choice = 0
        for label in range(1, shares.shape[1]):
            choice = label if shares[at, label] > shares[at, choice] else choice
        for label in range(shares.shape[1]):
            votes[asked[at], label] += shares[at, label] * (label == choice or alone[asked[at]])


BOOSTING = Ensemble(boost, Label("boosted"))
