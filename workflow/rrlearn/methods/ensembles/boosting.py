"""Boosting in the manner of C5.0, for any learner that takes row weights.

Unlike AdaBoost it adds weight to wrong rows instead of multiplying it, and gives up on rows that
can no longer be won. So it survives noisy labels. All problems of a batch advance together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from rrlearn.data.table import Column, Table
from rrlearn.methods.ensembles.method import Ensemble, Method
from rrlearn.methods.learners.base import Models, Problems, Trainer, offsets
from rrlearn.support.errors import InputError, require
from rrlearn.support.jit import compiled, inlined
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label

ROUNDS = 10
NO_MODEL = -1
SEED_STEP = np.uint64(0xD1B54A32D192ED03)  # from one round's seed to the next
MAX_ERROR_RATE = 0.49  # a model that reaches it is dropped, and ends the boosting
MIN_WRONG_WEIGHT = 0.1  # a model that errs on less is kept, and ends the boosting
MIN_FACTOR = 0.001  # on the weight of a row that is still in


def boost(method: Method, size: int = ROUNDS) -> Method:
    """Boost each of the method's models on its own, for up to `size` rounds."""
    require("size", size, at_least=1, whole=True)
    if method.learner.boosts:
        raise InputError("The learner boosts already, so it cannot be boosted.")
    if not method.learner.weighted:
        raise InputError("Boosting needs a learner that takes row weights (sample_weight).")
    booster = partial(_Booster, rounds=size)
    return method._replace(wrappers=(*method.wrappers, booster), rounds=method.rounds * size)


class _Booster(Trainer):
    """Fits each problem round after round, on reweighted rows."""

    def __init__(self, trainer: Trainer, rounds: int) -> None:
        self.trainer = trainer
        self.view = trainer.view
        self.rounds = rounds

    def fit(self, problems: Problems) -> Models:
        entries = problems.entries
        owners = problems.owners()
        factors = np.ones(len(entries))  # on the rows' own weights; 0 once a row is out
        votes = np.zeros((len(entries), problems.n_classes))
        members = np.full((len(problems.seeds), self.rounds), NO_MODEL)
        fitted: list[Models] = []
        first_sizes = None
        for done in range(self.rounds):
            live = np.flatnonzero(factors)  # the entries that are still in
            if len(live) == 0:
                break
            counts = np.bincount(owners[live], minlength=len(members))
            active = np.flatnonzero(counts)  # and their problems
            reweighted = entries[live]
            reweighted["weight"] *= factors[live]
            seed_offset = np.full(1, done, np.uint64) * SEED_STEP  # an array wraps without warning
            batch = Problems(
                entries=reweighted,
                start=offsets(counts[active]),
                seeds=problems.seeds[active] + seed_offset,
                n_classes=problems.n_classes,
                first_sizes=None if first_sizes is None else first_sizes[active],
            )
            models = self.trainer.fit(batch)

            kept = np.ones(len(active), bool)
            sizes = models.sizes()
            if sizes is not None:
                n_rules, n_conditions = sizes.T
                kept = n_conditions > 0  # a model without conditions ends the boosting
                if done == 0:
                    first_sizes = n_rules
            scores = models.score(self.view, batch.owners(), reweighted["row"].astype(np.int64))
            shares = models.class_probabilities(scores)
            max_deficit = self._max_deficit(done)
            _reweight(entries, live, batch.start, shares, max_deficit, factors, votes, kept)
            if done == 0:  # every problem needs a model, however poor
                kept[:] = True
            n_earlier = sum(len(earlier) for earlier in fitted)
            members[active[kept], done] = n_earlier + np.flatnonzero(kept)
            fitted.append(models)
        if self.rounds > 2:  # two models cannot outvote each other, so only the first stays
            no_third = members[:, 2] == NO_MODEL
            members[no_third, 1] = NO_MODEL
        return BoostedModels(fitted[0].join(fitted[1:]), members, problems.n_classes)

    def _max_deficit(self, done: int) -> int:
        """Give the votes by which a row's class may trail. At first, no row is given up."""
        if done < self.rounds // 2:
            return self.rounds
        return self.rounds - 1 - done


@compiled
def _reweight(
    entries: np.ndarray,
    live: np.ndarray,
    start: np.ndarray,
    shares: np.ndarray,
    max_deficit: int,
    factors: np.ndarray,
    votes: np.ndarray,
    kept: np.ndarray,
) -> None:
    """Count a round's votes, update the factors, and unmark the models that are too poor.

    `entries`, `factors` and `votes` cover all entries. `live` indexes those of this round, and
    `shares` has their class probabilities. Each problem of the round begins at its `start`.
    """
    missed = np.empty(len(live), np.bool_)
    for problem in range(len(kept)):
        positions = range(start[problem], start[problem + 1])
        right = wrong = wrong_rows = 0.0
        for at in positions:
            index = live[at]
            predicted = _argmax(shares, at)
            votes[index, predicted] += shares[at, predicted]
            missed[at] = predicted != entries[index].label
            weight = entries[index].weight
            right += weight * factors[index] * (not missed[at])  # avoids a branch
            wrong += weight * factors[index] * missed[at]
            wrong_rows += weight * missed[at]
        kept[problem] &= wrong < MAX_ERROR_RATE * (right + wrong)
        goes_on = kept[problem] and wrong >= MIN_WRONG_WEIGHT

        moved = (right - wrong) / 4  # from the right rows to the wrong: half of what AdaBoost moves
        rows = total = 0.0
        for at in positions:
            index = live[at]
            deficit = 0.0
            for vote in votes[index]:
                deficit = max(deficit, vote - votes[index, entries[index].label])
            if not goes_on or deficit > max_deficit:
                factors[index] = 0.0
                continue
            if missed[at]:
                factors[index] += moved / wrong_rows
            else:
                factors[index] = max(factors[index] * (1 - moved / right), MIN_FACTOR)
            rows += entries[index].weight
            total += entries[index].weight * factors[index]
        if total > 0:  # back to a mean of 1, since learners read weights as counts
            for at in positions:
                factors[live[at]] *= rows / total


@inlined
def _argmax(shares: np.ndarray, at: int) -> int:
    best = 0
    for label in range(1, shares.shape[1]):
        if shares[at, label] > shares[at, best]:
            best = label
    return best


@stored("boosted_models")
@dataclass(frozen=True)
class BoostedModels(Models):
    """Each member gives the class that it predicts its confidence in it."""

    models: Models
    members: np.ndarray  # (boosted models, rounds), indices into `models` or NO_MODEL
    n_classes: int

    gives_probabilities = False  # but shares of the members' vote

    @property
    def chunk_rows(self) -> int:  # type: ignore[override]
        return self.models.chunk_rows

    def __len__(self) -> int:
        return len(self.members)

    def view(self, table: Table) -> Any:
        return self.models.view(table)

    def score(self, view: Any, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        n_members = (self.members != NO_MODEL).sum(axis=1)[models]  # for each query
        alone = n_members == 1
        votes = np.zeros((len(rows), self.n_classes))
        for member in range(n_members.max(initial=0)):
            queries = np.flatnonzero(n_members > member)
            scores = self.models.score(view, self.members[models[queries], member], rows[queries])
            _add_votes(votes, queries, self.models.class_probabilities(scores), alone)
        votes /= votes.sum(axis=1, keepdims=True)
        if self.n_classes == 2:
            return np.diff(votes)  # the margin
        return votes

    def join(self, others: Sequence[Self]) -> Self:
        members = []
        n_earlier = 0
        for part in [self, *others]:
            members.append(np.where(part.members == NO_MODEL, NO_MODEL, part.members + n_earlier))
            n_earlier += len(part.models)
        models = self.models.join([part.models for part in others])
        return type(self)(models, np.vstack(members), self.n_classes)

    def describe(self, model: int, columns: Sequence[Column], classes: Sequence[str]) -> list[str]:
        lines = []
        for number, member in enumerate(self.members[model][self.members[model] != NO_MODEL], 1):
            if described := self.models.describe(member, columns, classes):
                lines += [f"round {number}:", *(f"  {line}" for line in described)]
        return lines

    def unconverged(self) -> int:
        return self.models.unconverged()

    def sizes(self) -> np.ndarray | None:
        sizes = self.models.sizes()
        if sizes is None:
            return None
        is_member = self.members != NO_MODEL
        return sizes[self.members].sum(axis=1, where=is_member[:, :, None])


@compiled
def _add_votes(
    votes: np.ndarray, queries: np.ndarray, shares: np.ndarray, alone: np.ndarray
) -> None:
    """A model without fellow members keeps all of its probabilities."""
    for at in range(len(queries)):
        query = queries[at]
        predicted = _argmax(shares, at)
        for label in range(shares.shape[1]):
            counts = label == predicted or alone[query]
            votes[query, label] += shares[at, label] * counts  # avoids a branch


def describe_boosting(size: int = ROUNDS) -> str:
    """Describe boosting for a paper's section on methods."""
    return f"boosting ran up to {size} rounds"


BOOSTING = Ensemble(boost, Label("boosted"), describe_boosting)
