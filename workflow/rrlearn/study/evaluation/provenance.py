"""What made a file of predictions. It is stored with them, and no result depends on it."""

import json
import platform
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any, NamedTuple

from rrlearn import __version__
from rrlearn.methods.recipe import Recipe
from rrlearn.support import storage
from rrlearn.support.files import WORKFLOW
from rrlearn.support.fingerprint import digest

ENVIRONMENT = ("versions", "commit", "processor", "machine")  # the keys that say what ran it


class Provenance(NamedTuple):
    """A job's place in the study that first ran it. Other studies may share its file."""

    dataset: str  # as that study spells it, like the next
    method: str
    repeat: int
    seed: int  # the study's
    libraries: tuple[str, ...]  # that the job may compute with
    commit: str | None = None

    def as_stored(self, recipe: Recipe, **settings: Any) -> storage.Record:
        """Give the record to store, with this process's `environment` and not the planner's."""
        return {
            "dataset": self.dataset,
            "method": self.method,
            "repeat": self.repeat,
            "settings": recipe.as_json(seed=self.seed, **settings),
            **environment(self.libraries, self.commit),
        }


def environment(libraries: tuple[str, ...], own_commit: str | None) -> storage.Record:
    """Describe this machine, and the versions of those libraries that this process has loaded."""
    versions = {"rrlearn": __version__, "python": sys.version.split()[0]}
    for library in libraries:
        if version := getattr(sys.modules.get(library), "__version__", None):
            versions[library] = str(version)
    return {
        "versions": versions,
        "commit": own_commit,
        "processor": processor(),
        "machine": digest(platform.node(), processor()),  # which does not give the name away
    }


@cache
def commit() -> str | None:
    """Find the commit of the checkout, or of the git URL that rrlearn was installed from."""
    if (WORKFLOW / ".git").exists() and shutil.which("git"):
        describe = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
        described = subprocess.run(describe, cwd=WORKFLOW, capture_output=True, text=True)
        return described.stdout.strip() or None
    with suppress(PackageNotFoundError):
        origin = json.loads(distribution("rrlearn").read_text("direct_url.json") or "{}")
        return origin.get("vcs_info", {}).get("commit_id")
    return None


@cache
def processor() -> str:
    """Name the processor. On Linux, Python gives only the architecture."""
    with suppress(OSError):
        if found := re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text()):
            return found[1]
    return platform.processor() or platform.machine()
