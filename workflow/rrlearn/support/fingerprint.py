"""Digests of settings and of source code. They name cached results and derive seeds."""

import hashlib
import json
import re
from functools import cache

from rrlearn.support.files import PACKAGE, sha256

_IMPORT = re.compile(r"^\s*from (rrlearn[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def digest(*parts: object) -> str:
    text = json.dumps(parts, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def derive_seed(seed: int, *names: object) -> int:
    """A seed that depends on names, not on the order in which seeds are drawn."""
    return int(digest(seed, *names), 16) >> 1


@cache
def code_digest(*modules: str) -> str:
    """Digest these modules of the package, and all of its modules that they import."""
    files: dict[str, str] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in files and (source := _read_module(module)):
            files[module], imported = source
            waiting += imported
    return digest(files)


@cache
def _read_module(module: str) -> tuple[str, list[str]] | None:
    path = PACKAGE.parent / f"{module.replace('.', '/')}.py"
    if not path.is_file():
        return None
    imports = _IMPORT.findall(path.read_text(encoding="utf-8"))
    # In `from a import b`, either `a` or `a.b` is the module.
    inner = [f"{parent}.{name}" for parent, names in imports for name in re.findall(r"\w+", names)]
    return sha256(path), [parent for parent, _ in imports] + inner
