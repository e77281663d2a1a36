"""Find a part by its text, `package.module:name` or `path/file.py:name`, and call a plug-in."""

import sys
from collections.abc import Callable
from importlib import import_module
from inspect import signature
from pathlib import Path
from types import ModuleType
from typing import Any

from rrlearn.support.fingerprint import read_source


def resolve(reference: str) -> Any:
    """Return the object that a reference names."""
    name = reference.rpartition(":")[2]
    return getattr(module_of(reference), name)


def module_of(reference: str) -> ModuleType:
    """Import the module or the file that a reference names."""
    source = reference.rpartition(":")[0]
    return _import_file(Path(source)) if source.endswith(".py") else import_module(source)


def _import_file(path: Path) -> ModuleType:
    # Named after its code, so that a file called random.py hides no library, and so that cached
    # models find their classes after the file has moved.
    name = f"rrlearn_plugin_{read_source(path).digest}"
    if getattr(sys.modules.get(name), "__file__", None) != str(path):
        module = ModuleType(name)
        sys.modules[name] = module
        # Compiled afresh: Python's bytecode cache misses an edit within the same second.
        exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
        module.__file__ = str(path)
    return sys.modules[name]


def named_after(function: Callable[..., Any], n_positional: int) -> set[str]:
    """Name the parameters that a call with this many positional arguments leaves open."""
    try:
        declared = signature(function)
        taken = declared.bind_partial(*[None] * n_positional).arguments
    except (TypeError, ValueError):  # the call itself will fail, or the function is compiled
        return set()
    return declared.parameters.keys() - taken.keys()
