"""A method as plain data, which a job can receive and a cache key can digest."""

import json
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from rrlearn.methods.ensembles.method import Method
from rrlearn.methods.multiclass.coded import Coded
from rrlearn.methods.names import PROBABILITY_DECODERS, MethodId
from rrlearn.methods.tuning.settings import Tuning
from rrlearn.parts import BINARIZATIONS, DECODERS, ENSEMBLES, LEARNERS, METRICS
from rrlearn.support.references import resolve

# The built-in parts that each field of a recipe may hold.
KINDS = {
    "learner": LEARNERS,
    "binarization": BINARIZATIONS,
    "ensemble": ENSEMBLES,
    "decoder": DECODERS,
    "tuning_decoder": DECODERS,
    "metric": METRICS,
}
NAMES = {reference: name for table in KINDS.values() for name, reference in table.items()}
UNLOADABLE = "stored"  # in place of the adapter of a plug-in that stored results name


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

    def portable(self) -> "Part":
        """Name the part in a way that holds on any machine, and in any release."""
        return Part(Path(self.reference).name if self.is_plugin else self.name)

    def restored(self, builtin: dict[str, str]) -> "Part":
        """Undo `portable`, given the built-in parts of its kind."""
        if self.reference in builtin:
            return Part(builtin[self.reference])
        return Part(self.reference, adapter=UNLOADABLE)

    def load(self) -> Any:
        """Return the part's record."""
        return self._adapted(resolve(self.reference))

    def construct(self, params: dict[str, Any]) -> Any:
        """Build the record of a part that takes parameters, as a learner does."""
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
    tuning_decoder: Part | None = None  # through which candidates are scored, if it is another
    ensemble_params: dict[str, Any] = field(default_factory=dict)
    scale: bool = False  # whether a plug-in learner gets scaled numbers

    @property
    def parts(self) -> list[Part]:
        """Each part whose code runs when the method is fitted."""
        return list(self._parts_by_field().values())

    def portable(self) -> "Recipe":
        """Give the recipe with each part in its `portable` form."""
        parts = self._parts_by_field().items()
        return replace(self, **{name: part.portable() for name, part in parts})  # type: ignore[arg-type]

    def restored(self) -> "Recipe":
        """Undo `portable`. A plug-in stays a name, which cannot be loaded."""
        parts = self._parts_by_field().items()
        return replace(self, **{name: part.restored(KINDS[name]) for name, part in parts})  # type: ignore[arg-type]

    def as_json(self, **more: Any) -> dict[str, Any]:
        """Give all settings, with these further ones, for users to read."""
        settings = {setting.name: getattr(self, setting.name) for setting in fields(self)}
        return json.loads(json.dumps(settings | more, default=_as_json))

    def _parts_by_field(self) -> dict[str, Part]:
        return {name: part for name in KINDS if (part := getattr(self, name))}

    @cached_property
    def untuned(self) -> Method:
        """The method with the fixed parameters alone."""
        return self.build()

    def takes(self, decoder: Part) -> bool:
        """Tell whether a decoder suits the binarization."""
        binarization = self.untuned.binarization
        if not isinstance(binarization, Coded):
            return False
        return binarization.pairwise or not decoder.load().pairwise

    def probability_decoder(self) -> Part | None:
        """Find the decoder that gives it probabilities, if its own may give none."""
        binarization = self.untuned.binarization
        if self.decoder or not isinstance(binarization, Coded):
            return None
        usual = binarization.decoder
        is_enough = usual.keeps_probabilities and usual.calibrates != "nothing"
        return None if is_enough else Part(DECODERS[PROBABILITY_DECODERS[0]])

    def build(self, chosen: dict[str, Any] | None = None) -> Method:
        """Build the method, with the parameters that tuning has `chosen` beside the fixed ones."""
        learner = self.learner.construct(self.params | (chosen or {}))
        if self.scale:
            learner.scale = True
        binarization = self.binarization.load()
        if self.size is not None:
            binarization = binarization.with_size(self.size)
        method = Method(learner, binarization)
        if self.decoder:
            method = method.decoded_by(self.decoder.load())
        return self.ensemble.load().apply(method, **self.ensemble_params)


def _as_json(value: object) -> object:
    if isinstance(value, Part):
        return value.portable().reference
    return value.model_dump() if isinstance(value, Tuning) else str(value)


Recipes = dict[MethodId, Recipe]
