"""The papers' claims and open questions, as config/published/claims.yaml states them."""

from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from typing import Annotated, Any, NamedTuple

import numpy as np
import yaml
from pydantic import BaseModel, PlainValidator

from rrlearn.metrics.display import ERROR_PCT
from rrlearn.scoring.pairs import Pair
from rrlearn.study.names import MethodId
from rrlearn.support.files import CONFIG

PUBLISHED = CONFIG / "published"


class Family(StrEnum):
    """Whose claim it is."""

    FUERNKRANZ = "F"
    RIFKIN = "R"
    QUESTIONS = "Q"


class Rule(StrEnum):
    """How a comparison is judged, as docs/statistics.md explains."""

    OPEN = auto()  # for a question, which claims nothing
    LOWER = auto()
    HIGHER = auto()
    ADDS_NOTHING = auto()
    AS_GOOD = auto()
    ABOUT_TWICE = auto()
    OFTEN_BETTER = auto()
    NEVER_WORSE = auto()
    WEAKLY_RELATED = auto()
    WEAKLY_RELATED_APART = auto()
    CHEAPER = auto()


@dataclass(frozen=True)
class Term:
    """A quantity of one method, which is a column of the results or of the timings."""

    method: MethodId
    quantity: str = ERROR_PCT

    @classmethod
    def parse(cls, text: str) -> "Term":
        """From a method's name, which may end in `@quantity`."""
        method, _, quantity = text.partition("@")
        return cls(MethodId.parse(method), quantity or ERROR_PCT)


@dataclass(frozen=True)
class BestOf:
    """The error of the best among the methods whose names match a pattern."""

    patterns: tuple[str, ...]


class Ratio(NamedTuple):
    """One term over another."""

    first: Term | BestOf
    second: Term

    @classmethod
    def parse(cls, terms: list) -> "Ratio":
        """From two texts, of which the first may be a list of patterns instead."""
        first, second = terms
        if isinstance(first, list):
            return cls(BestOf(tuple(first)), Term.parse(second))
        return cls(Term.parse(first), Term.parse(second))

    @property
    def is_of_errors(self) -> bool:
        """Whether it sets one named method's error against another's."""
        return all(isinstance(term, Term) and term.quantity == ERROR_PCT for term in self)

    @property
    def methods(self) -> Pair:
        """The two methods, for a rule that needs to know them beforehand."""
        if isinstance(self.first, BestOf):
            raise TypeError(f"The patterns {self.first.patterns} name no single method.")
        return self.first.method, self.second.method


ParsedRatio = Annotated[Ratio, PlainValidator(Ratio.parse)]


class Check(BaseModel, frozen=True, extra="forbid"):
    """One comparison that tests a claim. The head of claims.yaml explains the fields."""

    what: str
    label: str = ""
    says: str = ""
    rule: Rule = Rule.OPEN
    ratio: ParsedRatio
    relative_to: ParsedRatio | None = None
    against: ParsedRatio | None = None
    printed: float = np.nan
    learner: str | None = None  # where a question is asked of several
    n_tests: int = 1  # that its interval is corrected for


class Claim(BaseModel, frozen=True, extra="forbid"):
    """A paper's claim, or an open question."""

    name: str
    family: Family
    text: str
    measure: str | None = None
    prefers_holdout: bool = False
    checks: tuple[Check, ...]


@cache
def read_claims() -> dict[str, Claim]:
    """All claims, by their names."""
    entries = yaml.safe_load((PUBLISHED / "claims.yaml").read_text(encoding="utf-8"))
    return {name: Claim(name=name, **_crossed(entry)) for name, entry in entries.items()}


def _crossed(entry: dict[str, Any]) -> dict[str, Any]:
    """Turn a question's `decoders` and `methods` into a comparison for each pair of them."""
    if "decoders" not in entry:
        return entry
    decoders = entry.pop("decoders")
    checks = [
        {
            "what": f"{label} ({learner})",
            "label": f"{label} with {learner}",
            "ratio": [f"{method}/{decoder}", method],
            "learner": learner,
            "n_tests": len(decoders),
        }
        for learner, method in entry.pop("methods").items()
        for decoder, label in decoders.items()
    ]
    return entry | {"checks": checks}


def pairs_of_claims() -> list[Pair]:
    """The pairs of methods whose verdicts may rest on their tests on single data sets."""
    return [
        check.ratio.methods
        for claim in read_claims().values()
        for check in claim.checks
        if check.rule in (Rule.AS_GOOD, Rule.OFTEN_BETTER, Rule.NEVER_WORSE)
    ]
