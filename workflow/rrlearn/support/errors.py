"""The error that users see without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from math import inf
from numbers import Integral, Real
from typing import Any


class InputError(ValueError):
    """Something that the user can fix. The message names the place and the fix."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """Refuse a name, and offer the nearest valid one."""
    choices = list(valid)
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0.3)
    hint = f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
    listed = ", ".join(choices[:30]) + (", …" if len(choices) > 30 else "")
    return InputError(f"Unknown {kind} '{name}'.{hint} Choose from: {listed}.")


def require(
    name: str,
    value: Any,
    *,
    at_least: float = -inf,
    above: float = -inf,
    below: float = inf,
    whole: bool = False,
) -> None:
    """Refuse a numeric setting outside its range."""
    is_number = isinstance(value, Integral if whole else Real)
    if not (is_number and value >= at_least and above < value < below):
        bounds = {"at least": at_least, "above": above, "below": below}
        wanted = " and ".join(f"{word} {x:g}" for word, x in bounds.items() if abs(x) != inf)
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{name} must be {kind} {wanted}, not {value!r}.")
