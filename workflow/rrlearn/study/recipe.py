"""A method as plain data, which a job can receive and a cache key can digest."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rrlearn.ensembles.method import Method
from rrlearn.multiclass.coded import Coded
from rrlearn.parts import BINARIZATIONS, DECODERS, ENSEMBLES, LEARNERS, METRICS
from rrlearn.study.names import MethodId
from rrlearn.support.references import resolve
from rrlearn.tuning.settings import Tuning

NAMES = {
    reference: name
    for table in (LEARNERS, BINARIZATIONS, ENSEMBLES, DECODERS, METRICS)
    for name, reference in table.items()
}


@dataclass(frozen=True)
class Part:
    """Where to find a learner, a binarization, an ensemble, a decoder or a metric."""

    reference: str
    adapter: str | None = None  # for a plug-in: the function that turns it into a part's record

    @property
    def is_plugin(self) -> bool:
        """Whether it is a user's own."""
        return self.adapter is not None

    @property
    def name(self) -> str:
        """A built-in part's name, or that of a plug-in's class or function."""
        return NAMES.get(self.reference) or self.reference.rpartition(":")[2]

    def load(self) -> Any:
        """The part's record."""
        return self._adapted(resolve(self.reference))

    def construct(self, params: dict[str, Any]) -> Any:
        """The record of a part that takes parameters, as a learner does."""
        return self._adapted(resolve(self.reference)(**params))

    def _adapted(self, definition: Any) -> Any:
        return resolve(self.adapter)(definition) if self.adapter else definition


@dataclass(frozen=True)
class Recipe:
    """All that says how a method is fitted."""

    learner: Part
    binarization: Part
    ensemble: Part
    params: dict[str, Any] = field(default_factory=dict)  # of the learner
    tuning: Tuning | None = None
    metric: Part | None = None  # that tuning minimizes
    balanced: bool = False  # weigh the rows so that all classes weigh the same
    size: int | None = None  # the binarization's trees or columns, if not the usual number
    decoder: Part | None = None  # in place of the binarization's own
    ensemble_params: dict[str, Any] = field(default_factory=dict)

    @property
    def parts(self) -> list[Part]:
        """Each part whose code runs when the method is fitted."""
        parts = (self.learner, self.binarization, self.ensemble, self.decoder, self.metric)
        return [part for part in parts if part]

    @cached_property
    def untuned(self) -> Method:
        """The method with the fixed parameters alone."""
        return self.build()

    def takes(self, decoder: Part) -> bool:
        """Whether a decoder suits the binarization."""
        binarization = self.untuned.binarization
        if not isinstance(binarization, Coded):
            return False
        return binarization.pairwise or not decoder.load().pairwise

    def build(self, chosen: dict[str, Any] | None = None) -> Method:
        """The method, with the parameters that tuning has `chosen` beside the fixed ones."""
        learner = self.learner.construct(self.params | (chosen or {}))
        binarization = self.binarization.load()
        if self.size is not None:
            binarization = binarization.with_size(self.size)
        method = Method(learner, binarization)
        if self.decoder:
            method = method.decoded_by(self.decoder.load())
        return self.ensemble.load().apply(method, **self.ensemble_params)


Recipes = dict[MethodId, Recipe]
