"""The manual's examples run, its links lead somewhere, and it names every key."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from rrlearn import load_predictions
from rrlearn.cli import RUN_FLAGS
from rrlearn.methods.tuning.settings import Tuning
from rrlearn.parts import BINARIZATIONS, DECODERS, ENSEMBLES, LEARNERS
from rrlearn.study.schema import EnsembleSettings, Study, Sweep
from rrlearn.support import storage
from workdir import ROOT, Workdir, copy_checkout, finish, rrlearn, table

# A block below a line such as `mine.py`: is that file.
BLOCK = re.compile(r"(?:^`([\w./-]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RUNNERS = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}


def blocks(path):
    return BLOCK.findall((ROOT / path).read_text())


def run_examples(page, folder):
    table().to_csv(folder / "my.csv", index=False)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    printed = None
    for name, language, code in blocks(f"docs/{page}.md"):
        if name:
            (folder / Path(name).name).write_text(code)
        elif language in RUNNERS:
            command = [*RUNNERS[language], code]
            done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
            finish(done, True)
            printed = done.stdout + done.stderr
        elif language == "output":
            assert without_fractions(code) in without_fractions(printed)
    assert printed is not None


def latex_on_one_line(path):
    """A long cell is a nested table of lines."""
    return path.read_text().replace("\\\\", " ")


def without_fractions(text):
    """Measured values and a blend's members may differ between processors."""
    return re.sub(r"\d+\.\d+|(?<=Use ).*(?=\. On new rows)", "#", text)


@pytest.mark.parametrize(
    "page",
    ["tutorial", "your-own-data", "splits", "reading-tables", "studies", "python", "shipping"],
)
@pytest.mark.slow
def test_the_examples_run(page, tmp_path):
    run_examples(page, tmp_path)


@pytest.mark.slow
def test_lightgbm_is_added_to_stored_results(tmp_path):
    run_examples("stored-results", tmp_path)
    trained = {path.name.split(".")[0] for path in tmp_path.glob("data/predictions/*/*")}
    assert trained == {"LGBMClassifier"}
    for folder, loss in (("reports/lightgbm", "error"), ("by-log-loss", "log loss")):
        report = tmp_path / folder
        latex = latex_on_one_line(report / "tables" / "comparisons.tex")
        assert "LightGBM (native) / xgboost (native)" in latex
        assert loss in latex
        assert pd.read_csv(report / "tables/comparisons.csv")["n_datasets"].tolist() == [6] * 3
        assert pd.read_csv(report / "tables/sweep-classes.csv")["level"].tolist() == [3, 4, 5]
        assert (report / "figures" / "sweep-classes.pdf").stat().st_size > 5000
    (made_by, *_) = load_predictions(report).attrs["provenance"].values()
    assert "lightgbm" in made_by["versions"]
    if shutil.which("pdflatex"):
        command = ["pdflatex", "-halt-on-error", "article.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
        assert "Overfull" not in done.stdout


@pytest.mark.slow
def test_the_plugins_and_the_rule_of_ones_own_run(tmp_path):
    (tmp_path / "rrlearn").symlink_to(ROOT)
    run_examples("extending", tmp_path)
    latex = latex_on_one_line(tmp_path / "reports" / "near" / "tables" / "comparisons.tex")
    assert "C4.5: nearest rivals / round robin" in latex
    assert "Alike" not in latex
    results = pd.read_csv(tmp_path / "reports" / "near" / "tables" / "results.csv")
    own = results[results["binarization"] == "nearest_rivals"].set_index("dataset")
    assert own["models"].to_dict() == {"car": 12, "vehicle": 12, "yeast": 30}
    assert own.loc["car", "error_pct"] < 15
    mistakes = pd.read_csv(tmp_path / "mistakes" / "glass" / "c45.round_robin.none.csv")
    (stored,) = tmp_path.glob("data/predictions/glass-cv/*/*.parquet")
    columns, _ = storage.read(stored)
    wrong = columns["label"] != columns["prediction:default"]
    assert mistakes["row"].tolist() == columns["row"][wrong].tolist() != []


@pytest.mark.slow
def test_a_builtin_part_takes_one_file_and_one_line(tmp_path):
    checkout = copy_checkout(tmp_path / "checkout")
    parts = checkout / "workflow" / "rrlearn" / "parts.py"
    for name, language, code in blocks("CONTRIBUTING.md"):
        if name.startswith("workflow/"):
            (checkout / name).write_text(code)
        elif language == "diff":
            for opening, line in re.findall(r"^ (.*\n)\+(.*\n)", code, re.MULTILINE):
                parts.write_text(parts.read_text().replace(opening, opening + line))

    workdir = Workdir(tmp_path / "run", checkout)
    table().to_csv(workdir.path / "t.csv", index=False)
    tables = [{"file": "t.csv", "target": "species"}]
    workdir.study("lda.round_robin.none", tables=tables, decoders=["product"])
    said = workdir.run(metric="expected_error", model="lda.round_robin.none/product")
    answer = said.splitlines()[-3]
    assert "discriminant analysis (round robin, product of probabilities)" in answer
    assert "expected error" in answer
    assert workdir.table()["expected_error_pct"].between(1, 60).all()
    env = {"PYTHONPATH": str(checkout / "workflow")}
    labels = rrlearn(
        "predict", "reports/study/model.rrl", "t.csv", cwd=workdir.path, env=env
    ).stdout
    assert (table()["species"] == labels.split()[1:]).mean() > 0.6


def test_links_lead_to_files_and_headings():
    readmes = [ROOT / folder / "README.md" for folder in ("config", "config/datasets", "data")]
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *readmes]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                anchors = [heading.replace("'", "").replace(" ", "-") for heading in headings]
                assert anchor in anchors, (page, anchor)


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("config/README.md", RUN_FLAGS),
        (
            "docs/studies.md",
            [key for keys in (Study, Tuning, EnsembleSettings, Sweep) for key in keys.model_fields],
        ),
        ("docs/methods.md", LEARNERS | BINARIZATIONS | ENSEMBLES | DECODERS),
    ],
)
def test_every_name_is_explained(page, names):
    assert set(names) <= set(re.findall(r"`(\w+)`", (ROOT / page).read_text()))


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3.*pytest.*", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert command in (ROOT / ".ci" / "run").read_text()
