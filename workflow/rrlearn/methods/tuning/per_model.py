"""Tune each model of a binarization by itself."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Column, Table
from rrlearn.methods.learners.base import Learner, Models, Problems, Trainer, by_model, offsets
from rrlearn.methods.metrics.base import Scored
from rrlearn.methods.metrics.labels import ERROR
from rrlearn.methods.tuning.search import STRATEGIES, Choice, Point
from rrlearn.methods.tuning.shared import Candidate, Searched, Tuner
from rrlearn.support.stored_types import stored

UNTUNED = Choice({}, [])  # for a problem of which nothing can be held out


@stored("mixed_models")
@dataclass(frozen=True)
class MixedModels(Models):
    """Models of one learner under several settings. Each part views a table in its own way."""

    parts: list[Models]  # the models of each setting
    places: np.ndarray  # each model's place among those of all parts, laid end to end

    @property
    def output(self) -> str:  # type: ignore[override]
        return self.parts[0].output

    @property
    def abstains(self) -> bool:  # type: ignore[override]
        return self.parts[0].abstains

    @property
    def gives_probabilities(self) -> bool:
        return self.parts[0].gives_probabilities

    def __len__(self) -> int:
        return len(self.places)

    def view(self, table: Table) -> Table:
        return table

    def score(self, view: Table, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        part_of_query, model_in_part = self._locate(models)
        queries = []
        scores = []
        for index, own in by_model(part_of_query):
            part = self.parts[index]
            distinct, row_places = np.unique(rows[own], return_inverse=True)
            chunk_of_query, row_in_chunk = np.divmod(row_places, part.chunk_rows)
            for chunk, asked in by_model(chunk_of_query):
                first = chunk * part.chunk_rows
                chunk_view = part.view(view.take(distinct[first : first + part.chunk_rows]))
                queries.append(own[asked])
                scores.append(
                    part.score(chunk_view, model_in_part[own[asked]], row_in_chunk[asked])
                )
        return np.concatenate(scores)[np.argsort(np.concatenate(queries))]

    def join(self, others: Sequence[Self]) -> Self:
        batches = [self, *others]
        firsts = offsets([len(batch) for batch in batches])[:-1]
        places = [batch.places + first for batch, first in zip(batches, firsts, strict=True)]
        return type(self)(
            [part for batch in batches for part in batch.parts], np.concatenate(places)
        )

    def sizes(self) -> np.ndarray | None:
        sizes = [size for part in self.parts if (size := part.sizes()) is not None]
        return np.vstack(sizes)[self.places] if sizes else None

    def unconverged(self) -> int:
        return sum(part.unconverged() for part in self.parts)

    def describe(self, model: int, columns: Sequence[Column], classes: Sequence[str]) -> list[str]:
        (part,), (model_in_part,) = self._locate(np.array([model]))
        return self.parts[part].describe(model_in_part, columns, classes)

    def _locate(self, models: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the part of each model, and its number there."""
        firsts = offsets([len(part) for part in self.parts])
        places = self.places[models]
        parts = np.searchsorted(firsts, places, side="right") - 1
        return parts, places - firsts[parts]


class TunedPerModel(Learner):
    """A learner that searches its parameters anew for each problem. `searched` keeps the record."""

    def __init__(self, tuner: Tuner) -> None:
        self.tuner = tuner
        self.searched = Searched()
        untuned = tuner.build({}).learner
        self.multiclass = untuned.multiclass
        self.weighted = untuned.weighted
        self.boosts = untuned.boosts

    def prepare(self, data: Dataset, previous: Any = None) -> Trainer:
        return _Trainer(self, data)


class _InnerProblems(NamedTuple):
    """The inner folds of all problems of a batch, as one batch."""

    train: Problems
    held_out: Problems
    owners: np.ndarray  # the problem that each comes from


class _Trainer(Trainer):
    shares_work = True  # a candidate is prepared once for all problems

    def __init__(self, learner: TunedPerModel, data: Dataset) -> None:
        self.tuner = learner.tuner
        self.searched = learner.searched
        self.data = data
        self.view = data.table

    def fit(self, problems: Problems) -> Models:
        by_setting = defaultdict(list)
        choices = self._search(problems)
        for problem, choice in enumerate(choices):
            by_setting[repr(choice.parameters)].append(problem)
        parts = []
        trainer = None
        # Sorted, so that settings with the same first parameter follow each other and share work.
        groups = [members for _, members in sorted(by_setting.items())]
        for members in groups:
            learner = self.tuner.build(choices[members[0]].parameters).learner
            trainer = learner.prepare(self.data, trainer)
            parts.append(trainer.fit(_some_of(problems, members)))
        return MixedModels(parts, places=np.argsort(np.concatenate(groups)))

    def _search(self, problems: Problems) -> list[Choice]:
        """Each problem runs its own search. A candidate that one asks for is tried on all."""
        inner = self._inner_problems(problems)
        if inner is None:
            return [UNTUNED] * len(problems.seeds)
        has_folds = set(inner.owners.tolist())
        candidates = self.tuner.candidates(self.data)
        failed = np.full(len(problems.seeds), np.inf)
        known: dict[Point, np.ndarray] = {}

        def measure(candidate: Candidate) -> np.ndarray:
            return self._losses(candidate, inner, len(problems.seeds))

        choices = []
        for problem in range(len(problems.seeds)):
            if problem not in has_folds:
                choices.append(UNTUNED)
                continue

            def losses(points: Sequence[Point], problem: int = problem) -> list[float]:
                if new := [point for point in points if point not in known]:
                    known.update(dict.fromkeys(new, failed) | candidates.evaluate(new, measure))
                return [known[point][problem] for point in points]

            choices.append(STRATEGIES[self.tuner.tuning.strategy](candidates.axes, losses))
        candidates.fail_if_all_did(tried=len(known))
        self.searched.choices.extend(choice for choice in choices if choice is not UNTUNED)
        skipped = self.searched.skipped
        skipped += [note for note in candidates.notes() if note not in skipped]
        return choices

    def _inner_problems(self, problems: Problems) -> _InnerProblems | None:
        train = []
        held_out = []
        owners = []
        for problem, entries in enumerate(problems.each()):
            seed = int(problems.seeds[problem])
            entries = entries[self.tuner.sample(entries["label"].astype(np.int64), seed)]
            for fold in self.tuner.splits(self.data, entries["row"], seed):
                train.append(entries[fold.train])
                held_out.append(entries[fold.test])
                owners.append(problem)
        if not owners:
            return None
        seeds = problems.seeds[owners]
        return _InnerProblems(
            _batch(train, seeds, problems.n_classes),
            _batch(held_out, seeds, problems.n_classes),
            np.array(owners),
        )

    def _losses(self, candidate: Candidate, inner: _InnerProblems, n_problems: int) -> np.ndarray:
        models = candidate.trainer.fit(inner.train)
        entries = inner.held_out.entries
        inner_problem = inner.held_out.owners()
        rows = entries["row"].astype(np.int64)
        scores = models.score(candidate.trainer.view, inner_problem, rows)
        probabilities = models.class_probabilities(scores)
        truth = entries["label"].astype(np.int64)
        metric = self.tuner.metric
        if metric.needs_probabilities and not models.gives_probabilities:
            metric = ERROR
        losses = np.full(n_problems, np.inf)
        for problem, positions in by_model(inner.owners[inner_problem]):
            scored = Scored(
                truth[positions], probabilities[positions].argmax(axis=1), probabilities[positions]
            )
            losses[problem] = metric.loss(scored, entries["weight"][positions])
        return losses


def _batch(problems: list[np.ndarray], seeds: np.ndarray, n_classes: int) -> Problems:
    start = offsets([len(entries) for entries in problems])
    return Problems(np.concatenate(problems), start, seeds, n_classes)


def _some_of(problems: Problems, members: list[int]) -> Problems:
    entries_of = list(problems.each())
    of_members = [entries_of[member] for member in members]
    batch = _batch(of_members, problems.seeds[members], problems.n_classes)
    if problems.first_sizes is None:
        return batch
    return batch._replace(first_sizes=problems.first_sizes[members])
