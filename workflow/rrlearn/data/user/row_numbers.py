"""Recognize the row numbers that another program saved with a table.

They give away how the rows were collected, also after a filter, a sample or a shuffle.
"""

import re

import numpy as np

# What pandas, R, readr, Spark and others call them. They repeat where tables were stacked.
_PROGRAMS_NAME = re.compile(
    r"(?i)unnamed.*|__index_level_\d+__|level_0|\.\.\.1|_c0|#"
    r"|row[\W_]?(names?|id|index|n|no|nr|num|number)"
)
# These may also name a feature, and so count only if no number repeats.
_USUAL_NAME = re.compile(r"(?i:row|index|idx|obs|line|rn)|X(\.\d+)?")
# A measurement that would repeat this often by chance never does so in 1 of 20,000 tables.
_MIN_REPEATS_BY_CHANCE = 10


def are_row_numbers(name: str, names: list[str], integers: np.ndarray) -> bool:
    """Whether a column of whole numbers numbers the rows. `names` are those of all columns."""
    if integers.min() < 0:
        return False
    # A column without a name is called by its position, as all are in a file without a header.
    is_nameless = name == names[0] == "1" and "2" not in names
    if is_nameless or _PROGRAMS_NAME.fullmatch(name):
        return True
    is_far_from_0 = integers.min() > np.ptp(integers)  # as timestamps are
    if is_far_from_0 or len(np.unique(integers)) < len(integers):
        return False
    repeats_by_chance = len(integers) ** 2 / (2 * np.ptp(integers))
    return bool(_USUAL_NAME.fullmatch(name)) or repeats_by_chance >= _MIN_REPEATS_BY_CHANCE
