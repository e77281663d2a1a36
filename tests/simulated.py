"""Tables of five kinds, each with new rows that come as they really would."""

import warnings

import numpy as np
import pandas as pd

from rrlearn import compare

CLASSES = np.array(list("abc"))
CENTRES = np.eye(3, 6) * 1.5
ROWS = 300


def _frame(values, labels, **more):
    frame = pd.DataFrame(values.round(3)).add_prefix("x")
    return frame.assign(**more, y=CLASSES[labels])


def _rows(rng, n_rows):
    labels = rng.integers(3, size=n_rows)
    return _frame(CENTRES[labels] + rng.normal(size=(n_rows, 6)), labels)


def independent(rng):
    return _rows(rng, ROWS), _rows(rng, 3000)


def copies(rng):
    """As after a join."""
    rows = _rows(rng, ROWS * 2 // 5)
    repeated = rows.loc[rows.index.repeat(rng.integers(1, 5, len(rows)))]
    return repeated.sample(frac=1, random_state=rng), _rows(rng, 3000)


def near_copies(rng):
    """As after augmenting each row with a little noise."""
    rows, new = copies(rng)
    numbers = rows.columns[:-1]
    rows[numbers] += 0.1 * rng.normal(size=(len(rows), len(numbers))).round(2)
    return rows, new


def _patients(rng, numbers):
    patient = rng.permutation(np.repeat(np.arange(len(numbers)), rng.integers(2, 14, len(numbers))))
    labels = rng.integers(3, size=len(numbers))
    typical = CENTRES[labels] + 0.8 * rng.normal(size=(len(numbers), 6))
    values = typical[patient] + 0.6 * rng.normal(size=(len(patient), 6))
    return _frame(values, labels[patient], who=numbers[patient])


def groups(rng):
    """Each patient has one class, and looks the same in all rows."""
    return _patients(rng, np.arange(40) + 100), _patients(rng, np.arange(400) + 1000)


def drift(rng):
    """The classes' centres wander. The new rows are those of the next tenth of the time."""
    days = np.arange(396)
    steps = 0.12 * rng.normal(size=(len(days), 3, 6))
    centres = CENTRES + steps.cumsum(axis=0)

    def on(day):
        labels = rng.integers(3, size=len(day))
        values = centres[day, labels] + 1.5 * rng.normal(size=(len(day), 6))
        return _frame(values, labels, date=np.datetime64("2020-01-01") + day)

    return on(rng.choice(days[:360], ROWS)), on(rng.choice(days[360:], 3000))


KINDS = (independent, groups, copies, near_copies, drift)


def promise_and_truth(kind, seed, methods=None):
    """Run all of `compare`. Give the ends of its interval, and the model's error on new rows."""
    rows, new = kind(np.random.default_rng(seed))
    with warnings.catch_warnings(action="ignore"):
        result = compare(rows.drop(columns="y"), rows["y"], methods=methods)
        error_pct = 100 * np.mean(result.model.predict(new, allow_shift=True) != new["y"])
    expected = result.expected.set_index("rows")
    # Later rows have their own figure, which is the headline only if they are harder.
    case = expected.loc["later"] if kind is drift else expected.iloc[0]
    return case["low"], case["high"], error_pct
