"""Tables of four kinds, each with new rows that come as they really would."""

import numpy as np
import pandas as pd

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
    """The classes' centres wander. The new rows are those of the next period."""
    days = np.arange(420)
    steps = 0.12 * rng.normal(size=(len(days), 3, 6))
    centres = CENTRES + steps.cumsum(axis=0)

    def on(day):
        labels = rng.integers(3, size=len(day))
        values = centres[day, labels] + 1.5 * rng.normal(size=(len(day), 6))
        return _frame(values, labels, date=np.datetime64("2020-01-01") + day)

    return on(rng.choice(days[:360], ROWS)), on(rng.choice(days[360:], 3000))
