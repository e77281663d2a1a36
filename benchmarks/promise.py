"""How often the 95 % interval of `compare` holds its model's error on really new rows."""

import argparse
import sys

import numpy as np
from joblib import Parallel, delayed

from common import HERE

sys.path.append(str(HERE.parent / "tests"))
import simulated

METHODS = ["rfm.native.none", "few_trees.native.none", "logistic.native.none"]


def main() -> None:
    """Print a line for each kind of simulated table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=100, help="of each kind")
    arguments = parser.parse_args()
    for kind in simulated.KINDS:
        trial = delayed(simulated.promise_and_truth)
        outcomes = Parallel(-1)(trial(kind, seed, METHODS) for seed in range(arguments.tables))
        low, high, error = np.transpose(outcomes)
        print(
            f"{kind.__name__}: {np.sum((low <= error) & (error <= high))} covered, "
            f"{np.sum(error > high)} above, median width {np.median(high - low):.1f} points",
            flush=True,
        )


if __name__ == "__main__":
    main()
