"""What a further tiny job costs: the CPU time of a run with many, less that of a run with few.

Each job is a round robin of RIPPER on the ten folds of glass. The peer is the same job's command
without the fork server, as a person would run it.
"""

import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from common import HERE

FEW = 5
MANY = 45
STUDY = "{datasets: [glass], methods: [ripper.round_robin.none]}"


def cpu_seconds(command: list, folder: Path) -> float:
    """The CPU time of a command, with all of its processes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def run_workflow(folder: Path, repeats: int) -> float:
    """Train in an empty folder. Each repeat is one job for its folds and one for training."""
    folder.mkdir()
    (folder / "study.yaml").write_text(STUDY)
    command = [sys.executable, "-m", "snakemake", "--snakefile", HERE.parent / "Snakefile"]
    command += ["--cores", "1", "--printshellcmds", "--until", "train"]
    return cpu_seconds([*command, "--config", "study=study.yaml", f"repeats={repeats}"], folder)


def main() -> None:
    """Print both costs."""
    with tempfile.TemporaryDirectory() as scratch:
        run_workflow(Path(scratch, "compile"), repeats=1)
        few = run_workflow(Path(scratch, "few"), FEW)
        many = run_workflow(Path(scratch, "many"), MANY)
        log = next(Path(scratch, "few", ".snakemake", "log").iterdir()).read_text()
        command = re.findall(r"Shell command: (.* train .*)", log)[0]
        fresh = cpu_seconds(["bash", "-c", command], Path(scratch, "few"))
    print(f"{FEW} training jobs: {few:.1f} CPU s; {MANY}: {many:.1f} CPU s")
    print(f"A further one, with the job for its folds: {(many - few) / (MANY - FEW):.2f} CPU s")
    print(f"The same training in a fresh interpreter: {fresh:.2f} CPU s")


if __name__ == "__main__":
    main()
