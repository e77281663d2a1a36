"""What made a file of predictions. It is stored with them, and no result depends on it."""

import json
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

from rrlearn import __version__
from rrlearn.study.recipe import Part, Recipe
from rrlearn.support import storage
from rrlearn.tuning.settings import Tuning


class Provenance(NamedTuple):
    """A job's place in the study that first ran it. Other studies may share its file."""

    dataset: str  # as that study spells it, like the next
    method: str
    repeat: int
    seed: int  # the study's
    libraries: tuple[str, ...]  # that the job computes with

    def as_stored(self, recipe: Recipe, **settings: Any) -> storage.Record:
        """With the versions that this process has loaded, which may not be the planner's."""
        versions = {"rrlearn": __version__, "python": sys.version.split()[0]}
        for library in self.libraries:
            if version := getattr(sys.modules.get(library), "__version__", None):
                versions[library] = str(version)
        settings |= {each.name: getattr(recipe, each.name) for each in fields(recipe)}
        return {
            "dataset": self.dataset,
            "method": self.method,
            "repeat": self.repeat,
            "settings": json.loads(json.dumps(settings | {"seed": self.seed}, default=_as_json)),
            "versions": versions,
        }


def _as_json(value: object) -> object:
    """With no path, and no name of an inner module."""
    if isinstance(value, Part):
        return Path(value.reference).name if value.is_plugin else value.name
    return value.model_dump() if isinstance(value, Tuning) else str(value)
