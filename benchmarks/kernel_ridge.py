"""Tuned RLSC on large samples of a data set, beside a grid search of scikit-learn's KernelRidge."""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

from common import HERE, builtin, measured

TEST_ROWS = 4000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", nargs="+", help="a data set and its training rows: letter:8000")
    parser.add_argument("--mirror", help="a copy of the UCI tree")
    parser.add_argument(
        "--contenders", nargs="+", default=["tuned_rlsc", "searched_kernel_ridge"], metavar="NAME"
    )
    arguments = parser.parse_args()
    print(f"| Sample | Contender | CPU s | Errors in {TEST_ROWS:,} | MB |")
    for sample in arguments.samples:
        name, n_train = sample.split(":")
        data = builtin(name, arguments.mirror)
        rows = np.random.default_rng(0).choice(len(data.labels), TEST_ROWS + int(n_train), False)
        with tempfile.TemporaryDirectory() as folder:
            stem = Path(folder, name)
            data.take(rows).save(stem.with_suffix(".parquet"))
            # A search is tested on the first fold only.
            np.savetxt(stem.with_suffix(".folds"), np.arange(len(rows)) >= TEST_ROWS, "%d")
            for contender in arguments.contenders:
                output, mb = measured([sys.executable, HERE / "contenders.py", contender, stem])
                seconds, errors = output.split()
                print(
                    f"| {sample} | {contender} | {float(seconds):.1f} | {errors} | {mb:.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
