"""A method as plain data, which a job can receive and a cache key can digest."""

from typing import Any, NotRequired, TypedDict

from rrlearn.ensembles.method import Method
from rrlearn.support.references import resolve


class Part(TypedDict):
    reference: str
    # For a plug-in: what turns it into the project's own type, and its source's checksum.
    adapter: NotRequired[str]
    checksum: NotRequired[str]


class Tuning(TypedDict):
    search: list[tuple[str, list[Any]]]
    strategy: str
    folds: int | str
    rows: int | None
    metric: str


class Recipe(TypedDict):
    learner: Part
    params: dict[str, Any]
    tuning: Tuning | None
    binarization: Part
    ensemble: list[str]
    balanced: bool  # weigh the rows so that all classes weigh the same


def build(recipe: Recipe, chosen: dict[str, Any] | None = None) -> Method:
    learner = resolve(recipe["learner"]["reference"])(**recipe["params"] | (chosen or {}))
    method = Method(_adapted(recipe["learner"], learner), load(recipe["binarization"]))
    for ensemble in recipe["ensemble"]:
        method = resolve(ensemble)(method)
    return method


def load(part: Part) -> Any:
    return _adapted(part, resolve(part["reference"]))


def _adapted(part: Part, thing: Any) -> Any:
    return resolve(part["adapter"])(thing) if "adapter" in part else thing
