"""The names of methods and of their decoders."""

from dataclasses import dataclass, replace

from pydantic_core import core_schema

DEFAULT_DECODER = "default"  # the one that belongs to the binarization
# A method without probabilities of its own is scored by those of the first of these that it has.
PROBABILITY_DECODERS = ("probabilities", "wu_lin_weng", "calibrated")


@dataclass(frozen=True, order=True)
class MethodId:
    """A method with its decoder, by the names that the study gives its parts."""

    learner: str
    binarization: str
    ensemble: str = "none"
    decoder: str = DEFAULT_DECODER

    @classmethod
    def parse(cls, text: str) -> "MethodId":
        """Parse `learner.binarization.ensemble`, which may end in `/decoder`, or one word."""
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
        """Return the same binary models under another decoder."""
        return replace(self, decoder=decoder)


MAJORITY = MethodId("majority", "native")
