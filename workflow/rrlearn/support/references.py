"""Objects named by text: `package.module:name`, or `path/file.py:name` for a user's file."""

import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any


def resolve(reference: str) -> Any:
    source, _, name = reference.rpartition(":")
    return getattr(_load(Path(source)) if source.endswith(".py") else import_module(source), name)


def _load(path: Path) -> ModuleType:
    # Under a name of its own, so that a file called random.py hides no library.
    name = f"rrlearn_plugin_{path.stem.replace('.', '_')}"
    if getattr(sys.modules.get(name), "__file__", None) != str(path):
        module = sys.modules[name] = ModuleType(name)
        # Compiled afresh: Python's bytecode cache misses an edit within the same second.
        exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
        module.__file__ = str(path)
    return sys.modules[name]
