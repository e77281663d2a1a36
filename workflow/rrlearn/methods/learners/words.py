"""Text for rules and trees: a column of yes and no for each common word."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rrlearn.data.dataset import Dataset
from rrlearn.data.table import Column, Table
from rrlearn.methods.learners.base import Models, Problems, Trainer
from rrlearn.methods.terms import TfIdf
from rrlearn.support.stored_types import stored

MAX_WORDS = 200  # of one column


@stored("word_columns")
@dataclass(frozen=True)
class WordColumns:
    """Replaces each column of text by columns that say which words it has."""

    vocabularies: list[TfIdf]

    @classmethod
    def fit(cls, table: Table, most: int = MAX_WORDS) -> "WordColumns":
        """Learn the commonest words. Without spaces, a word has one character or two."""
        sources = [index for index, column in enumerate(table.columns) if column.is_text]
        return cls(
            [
                TfIdf.fit(table, source, "words", (1, 2), most, keeps_phrases=False)
                for source in sources
            ]
        )

    def columns(self, original: Sequence[Column]) -> tuple[Column, ...]:
        """Return the columns that `transform` gives."""
        words = [
            Column(f"{original[vocabulary.source].name} has “{word}”", ("no", "yes"))
            for vocabulary in self.vocabularies
            for word in vocabulary.terms
        ]
        return (*original, *words)

    def transform(self, table: Table) -> Table:
        """Add the words' columns. The text's own stays as missing values, and keeps its index."""
        is_text = [column.is_text for column in table.columns]
        has_word = [
            vocabulary.transform(table).astype(bool).toarray() for vocabulary in self.vocabularies
        ]
        values = np.hstack([np.where(is_text, np.nan, table.values), *has_word])
        return Table(values, self.columns(table.columns), counts=table.counts)


@dataclass
class WordTrainer(Trainer):
    """A trainer that was prepared on `data`, which has the word columns."""

    words: WordColumns
    data: Dataset
    trainer: Trainer

    def __post_init__(self) -> None:
        self.view = self.trainer.view

    def fit(self, problems: Problems) -> Models:
        return WordModels(self.words, self.trainer.fit(problems))


@stored("word_models")
@dataclass(frozen=True)
class WordModels(Models):
    """Models that read a table with word columns."""

    words: WordColumns
    models: Models

    @property
    def abstains(self) -> bool:  # type: ignore[override]
        return self.models.abstains

    def __len__(self) -> int:
        return len(self.models)

    def view(self, table: Table) -> Any:
        return self.models.view(self.words.transform(table))

    def score(self, view: Any, models: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.models.score(view, models, rows)

    def score_all(self, view: Any, rows: np.ndarray) -> np.ndarray:
        return self.models.score_all(view, rows)

    def join(self, others: Sequence[Self]) -> Self:
        return replace(self, models=self.models.join([other.models for other in others]))

    def part(self, begin: int, end: int) -> Self | None:
        models = self.models.part(begin, end)
        return None if models is None else replace(self, models=models)

    def sizes(self) -> np.ndarray | None:
        return self.models.sizes()

    def describe(self, model: int, columns: Sequence[Column], classes: Sequence[str]) -> list[str]:
        return self.models.describe(model, self.words.columns(columns), classes)
