"""Run rrlearn and each peer on the same folds, on one thread, and print the table of ratios.

A contender is a process that gets a mode and files, and prints for each file its CPU seconds and
its errors, without start-up.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import yaml
from scipy.stats import gmean

from common import HERE, builtin, measured
from rrlearn.data.dataset import Dataset
from rrlearn.study.stats.effects import HALF_A_ROW
from rrlearn.support.files import CONFIG


class Contest(NamedTuple):
    ours: str
    peer: str
    mode: str
    sets: tuple[str, ...] = ()  # by default, all 17


CONTESTS = [
    Contest("ripper.ordered.none", "JRip", "ordered"),
    Contest("ripper.one_vs_all.none", "JRip", "one_vs_all"),
    Contest("ripper.round_robin.none", "JRip", "round_robin"),
    Contest("ripper.double_round_robin.none", "JRip", "round_robin"),
    Contest("ripper.one_vs_all.none", "Python", "wittgenstein", ("glass", "car", "vehicle")),
    Contest("c45.native.none", "C5.0", "native 1"),
    Contest("c45.native.boosting", "C5.0", "native 10"),
    Contest("c45.round_robin.none", "C5.0", "round_robin 1"),
    Contest("c45.round_robin.boosting", "C5.0", "round_robin 10"),
    Contest("svm.round_robin.none", "Python", "untuned_svc"),
    Contest("tuned_svm_round_robin", "Python", "searched_svc"),
    Contest("tuned_svm_one_vs_all", "Python", "searched_one_vs_rest"),
    Contest("tuned_rlsc", "Python", "searched_kernel_ridge"),
    Contest("round_robin_of_trees", "Python", "one_vs_one_of_trees"),
]


def export(data: Dataset, stem: Path) -> None:
    """Write a data set and its folds in each contender's format."""
    data.save(stem.with_suffix(".parquet"))
    np.savetxt(stem.with_suffix(".folds"), data.splitter.assign(data.labels, 10, 1), "%d")
    frame = pd.DataFrame(data.table.values).assign(label=data.labels)
    rows = frame.to_csv(index=False, header=False, na_rep="?", float_format="%.10g")
    sizes = [len(column.categories or ()) for column in data.table.columns] + [len(data.classes)]
    values = [",".join(map(str, range(size))) for size in sizes]
    arff = [f"@attribute x{i} {f'{{{x}}}' if x else 'numeric'}\n" for i, x in enumerate(values)]
    stem.with_suffix(".arff").write_text(f"@relation r\n{''.join(arff)}@data\n{rows}")
    # C5.0 refuses an attribute with a single value.
    kinds = ["ignore" if x == "0" else x or "continuous" for x in values]
    names = "".join(f"x{i}: {kind}.\n" for i, kind in enumerate(kinds))
    stem.with_suffix(".names").write_text(f"x{len(kinds) - 1}.\n{names}")
    stem.with_suffix(".data").write_text(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mirror", help="a copy of the UCI tree")
    parser.add_argument("--weka", default="/usr/share/java/weka.jar")
    parser.add_argument("--only", default="", help="a regular expression for the contests to run")
    arguments = parser.parse_args()
    names = tuple(yaml.safe_load((CONFIG / "studies" / "paper.yaml").read_text())["datasets"])
    contests = [each for each in CONTESTS if re.search(arguments.only, f"{each.ours} {each.mode}")]
    done: dict[tuple, tuple[pd.DataFrame, float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        if any(contest.peer == "JRip" for contest in contests):
            compiler = ["javac", "-cp", arguments.weka, "-d", folder, HERE / "JRipPeer.java"]
            subprocess.run(compiler, check=True)
        commands = {
            "Python": [sys.executable, HERE / "contenders.py"],
            "JRip": ["java", "-cp", f"{arguments.weka}:{folder}", "JRipPeer"],
            "C5.0": ["Rscript", HERE / "c50_peer.R"],
        }

        def run(*contender: object) -> tuple[pd.DataFrame, float]:
            if contender not in done:
                program, mode, sets = contender
                output, mb = measured([*commands[program], mode, *(f"{folder}/{x}" for x in sets)])
                done[contender] = pd.DataFrame(np.loadtxt(output.splitlines()), sets), mb
            return done[contender]

        for name in names:
            export(builtin(name, arguments.mirror), Path(folder, name))
        print("| rrlearn | Peer | CPU s | Peer's | Ratio | Error / peer's | MB | Peer's |")
        for ours, peer, mode, sets in contests:
            own, own_mb = run("Python", ours, sets or names)
            theirs, their_mb = run(peer, mode, sets or names)
            seconds = own[0].sum()
            their_seconds = theirs[0].sum()
            error = gmean((own[1] + HALF_A_ROW) / (theirs[1] + HALF_A_ROW))
            print(
                f"| {ours} | {peer} {mode} | {seconds:.2f} | {their_seconds:.1f} | "
                f"{their_seconds / seconds:.2f} | {error:.3f} | {own_mb:.0f} | {their_mb:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
