"""Recognize ids among whole numbers, and the row numbers that another program saved.

Those give away how the rows were collected, also after a filter, a sample or a shuffle.
"""

import re

import numpy as np

from rrlearn.tables.advice import how_to_drop
from rrlearn.tables.cells import Cells

_ID_NAME = re.compile(
    r"(?i:"  # in any case:
    r"(^|[\W_])(id|index|key|no|nr)\.?$"  # "key", "customer_id", "Order no."
    r"|^id[\W_]"  # "id_customer"
    r"|^unnamed"  # "Unnamed: 0", as pandas calls a saved index
    r")"
    r"|[a-z]I[dD]$"  # in camel case: "customerId", but not "paid"
)
# What pandas, R, readr, Spark and others call them. They repeat where tables were stacked.
_PROGRAMS_NAME = re.compile(
    r"(?i)unnamed.*|__index_level_\d+__|level_0|\.\.\.1|_c0|#"
    r"|row[\W_]?(names?|id|index|n|no|nr|num|number)"
)
# These may also name a feature, and so count only if no number repeats.
_USUAL_NAME = re.compile(r"(?i:row|index|idx|obs|line|rn)|X(\.\d+)?")
# A measurement that would repeat this often by chance never does so in 1 of 20,000 tables.
_MIN_REPEATS_BY_CHANCE = 10
_MAX_COUNTER_SPAN = 1.1  # a row counter spans less than this many integers for each row
_NEARLY_ALL = 0.9  # of the values
_SERIAL_DATES = (36_526, 51_136)  # the years 2000 to 2039, as a spreadsheet counts days


def looks_like_id(cells: Cells, name: str, integers: np.ndarray) -> bool:
    """Whether a column of whole numbers is no feature. If that is in doubt, it gets a warning."""
    n_values = len(integers)
    n_distinct = len(np.unique(integers))
    span = np.ptp(integers)
    # A column without a name is called by its position, as all are in a file without a header.
    is_nameless = name == next(iter(cells.columns)) == "1" and "2" not in cells.columns
    if integers.min() >= 0 and (is_nameless or _PROGRAMS_NAME.fullmatch(name)):
        return True
    if _ID_NAME.search(name) and n_distinct > _NEARLY_ALL * n_values:
        return True
    if n_distinct == n_values:
        is_dense = n_values**2 / (2 * span) >= _MIN_REPEATS_BY_CHANCE
        starts_low = 0 <= integers.min() <= span  # as timestamps do not
        is_counter = span + 1 < _MAX_COUNTER_SPAN * n_values
        if is_counter or (starts_low and (is_dense or _USUAL_NAME.fullmatch(name))):
            return True

    advice = f"{how_to_drop()}."
    if (np.diff(integers) > 0).all():
        cells.warnings.append(f"Column '{name}' rises with every row. If it is an id, {advice}")
    elif _SERIAL_DATES[0] <= integers.min() and integers.max() <= _SERIAL_DATES[1]:
        cells.warnings.append(f"Column '{name}' may hold a spreadsheet's dates. If so, {advice}")
    return False
