"""The names of a study's data sets and methods."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pydantic_core import core_schema

CROSS_VALIDATION = "cv"
BY_GROUP = "groups"  # a cross-validation of a built-in data set that keeps its groups together
HOLD_OUT = "holdout"
FACTORS = ("classes", "rows", "noise")  # of a sweep
DEFAULT_DECODER = "default"  # the one that belongs to the binarization
# A method without probabilities of its own is scored by those of the first of these that it has.
PROBABILITY_DECODERS = ("probabilities", "wu_lin_weng", "calibrated")


class Variant(NamedTuple):
    """A data set's level of each factor that a sweep changes, and the number of its draw."""

    classes: int | None = None
    rows: int | None = None
    noise: float | None = None
    draw: int | None = None

    @property
    def levels(self) -> dict[str, Any]:
        """Those that are set, with the draw."""
        return {name: level for name, level in self._asdict().items() if level is not None}


class DatasetId(NamedTuple):
    """A data set under one protocol."""

    name: str
    protocol: str  # its split, and in a sweep its variant, as in "cv_classes-5_draw-1"

    @property
    def split(self) -> str:
        """CROSS_VALIDATION, BY_GROUP or HOLD_OUT."""
        return self.protocol.partition("_")[0]

    @property
    def variant(self) -> Variant | None:
        """None for the whole data set."""
        levels = dict(re.findall(r"_([a-z]+)-([^_]+)", self.protocol))
        return Variant(**{name: json.loads(levels[name]) for name in levels}) if levels else None

    @property
    def whole(self) -> "DatasetId":
        """Without its variant."""
        return DatasetId(self.name, self.split)

    @property
    def listed(self) -> str:
        """As a study lists it."""
        return self.name if self.protocol == CROSS_VALIDATION else f"{self.name}:{self.protocol}"

    def varied(self, variant: Variant) -> "DatasetId":
        """One variant of the whole data set."""
        levels = "".join(f"_{name}-{level}" for name, level in variant.levels.items())
        return DatasetId(self.name, self.split + levels)


@dataclass(frozen=True, order=True)
class MethodId:
    """A method with its decoder, by the names that the study gives its parts."""

    learner: str
    binarization: str
    ensemble: str = "none"
    decoder: str = DEFAULT_DECODER

    @classmethod
    def parse(cls, text: str) -> "MethodId":
        """From `learner.binarization.ensemble`, which may end in `/decoder`, or from one word."""
        if "." not in text:  # a combination of methods, which has no parts of its own
            return cls(text, "", "")
        method, _, decoder = text.partition("/")
        learner, binarization, ensemble = method.split(".")
        return cls(learner, binarization, ensemble, decoder or DEFAULT_DECODER)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        """A job's settings hold a method as its text."""
        return core_schema.no_info_plain_validator_function(lambda given: cls.parse(str(given)))

    def __str__(self) -> str:
        method = ".".join(filter(None, (self.learner, self.binarization, self.ensemble)))
        return method if self.has_default_decoder else f"{method}/{self.decoder}"

    @property
    def has_default_decoder(self) -> bool:
        """Whether its name has no decoder."""
        return self.decoder == DEFAULT_DECODER

    @property
    def is_native(self) -> bool:
        """Whether one model takes all classes."""
        return self.binarization == "native"

    @property
    def as_native(self) -> "MethodId":
        """The same learner and ensemble, with one model for all classes."""
        return MethodId(self.learner, "native", self.ensemble)

    @property
    def as_trained(self) -> "MethodId":
        """The same binary models under their default decoder."""
        return self.decoded_by(DEFAULT_DECODER)

    def decoded_by(self, decoder: str) -> "MethodId":
        """The same binary models under another decoder."""
        return replace(self, decoder=decoder)


MAJORITY = MethodId("majority", "native")
