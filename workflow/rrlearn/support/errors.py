"""The error that users see without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches
from math import inf, isfinite
from numbers import Integral, Real
from typing import Any

MAX_LISTED = 30  # valid names in one message
MIN_SIMILARITY = 0.3  # of a name that is worth suggesting


class InputError(ValueError):
    """Something that the user can fix. The message names the place and the fix."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    """Build the error that refuses an unknown name, and offers the nearest valid one."""
    choices = list(valid)
    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=MIN_SIMILARITY)
    hint = f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
    listed = ", ".join(choices[:MAX_LISTED])
    if len(choices) > MAX_LISTED:
        listed += ", …"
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
    if is_number and value >= at_least and above < value < below:
        return
    bounds = {"at least": at_least, "above": above, "below": below}
    wanted = " and ".join(f"{word} {bound:g}" for word, bound in bounds.items() if isfinite(bound))
    kind = "a whole number" if whole else "a number"
    raise InputError(f"{name} must be {kind} {wanted}, not {value!r}.")
