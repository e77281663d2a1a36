"""Refuse a user's classifier whose settings would mean something else inside a wrapper."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from rrlearn.support.errors import InputError

# These parameters name classes, or list them in order. The classes inside are numbered by size.
_OF_CLASSES = {
    "class_weight": "Give sample_weight to fit, or use class_weight='balanced'.",
    "priors": "Give sample_weight to fit.",
    "class_prior": "Give sample_weight to fit.",
    "constant": "Leave it out.",
    "pos_label": "Leave it out.",
    "outlier_label": "Use 'most_frequent'.",
    "monotonic_cst": "Leave it out.",
}
_FOR_ANY_CLASSES = ("balanced", "balanced_subsample", "most_frequent")
_SIDES = {0, 1}


def check_settings(settings: Iterable[tuple[str, Any]], *, has_fixed_sides: bool) -> None:
    """Refuse a parameter that refers to the user's classes, or a precomputed kernel.

    With fixed sides, the label 1 is always the positive one, as in one against all, and a parameter
    may refer to 0 and 1.
    """
    for path, value in settings:
        name = path.rpartition("__")[2]
        if name in ("kernel", "metric") and isinstance(value, str) and value == "precomputed":
            raise InputError(
                f"{path}='precomputed' cannot be used inside rrlearn, which takes the columns for "
                "features. Give the features, and name the kernel or metric."
            )
        if name not in _OF_CLASSES or _suits_any_classes(name, value):
            continue
        if not (has_fixed_sides and _is_of_two_sides(name, value)):
            raise InputError(
                f"{path}={value!r} refers to your classes, but the models inside rrlearn get "
                f"labels of their own. {_OF_CLASSES[name]}"
            )


def _suits_any_classes(name: str, value: Any) -> bool:
    if value is None or (isinstance(value, str) and value in _FOR_ANY_CLASSES):
        return True
    return name in ("priors", "class_prior") and np.ptp(value) == 0


def _is_of_two_sides(name: str, value: Any) -> bool:
    if name == "monotonic_cst":
        return True
    if isinstance(value, Mapping):
        return value.keys() <= _SIDES
    return len(value) == len(_SIDES) if np.ndim(value) else value in _SIDES
