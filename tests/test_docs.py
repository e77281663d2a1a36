"""The manual's examples run, its links lead somewhere, and it names every key."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from rrlearn.cli import RUN_FLAGS
from rrlearn.parts import BINARIZATIONS, DECODERS, ENSEMBLES, LEARNERS
from rrlearn.planning.schema import Study, Tune
from workdir import ROOT, finish, table

# A block below a line such as `mine.py`: is that file.
BLOCK = re.compile(r"(?:^`([\w.-]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", ["your-own-data", "reading-tables", "studies", "extending", "python"]
)
def test_the_examples_run(page, tmp_path):
    table().to_csv(tmp_path / "my.csv", index=False)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    runners, ran = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}, 0
    for name, language, code in BLOCK.findall((ROOT / "docs" / f"{page}.md").read_text()):
        if name:
            (tmp_path / name).write_text(code)
        elif language in runners:
            command, ran = [*runners[language], code], ran + 1
            finish(
                subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True), True
            )
    assert ran


def test_links_lead_to_files_and_headings():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "config" / "README.md"]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower()


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("config/README.md", RUN_FLAGS),
        ("docs/studies.md", Study.model_fields | Tune.model_fields),
        ("docs/methods.md", LEARNERS | BINARIZATIONS | ENSEMBLES | DECODERS),
    ],
)
def test_every_name_is_explained(page, names):
    assert set(names) <= set(re.findall(r"`(\w+)`", (ROOT / page).read_text()))


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3.*pytest.*", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert command in (ROOT / ".ci" / "run").read_text()
