"""Digests of plain data and of source code. They name cached results and derive seeds."""

import ast
import hashlib
import json
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rrlearn.support.files import PACKAGE, sha256, user_cache, write_bytes
from rrlearn.support.unkeyed import Label, estimate


def digest(*parts: object) -> str:
    """Return sixteen hexadecimal digits that stand for some plain values."""
    text = json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def derive_seed(seed: int, *names: object) -> int:
    """Derive a seed from names, so that it does not depend on the order of the draws."""
    return int(digest(seed, *names), 16) >> 1


class ModuleCode(NamedTuple):
    """A module's code in short."""

    digest: str
    imports: frozenset[str]  # dotted names, also those that a function imports late


def read_source(path: Path, package: str = "") -> ModuleCode:
    """Parse a file. `package` is where its relative imports start."""
    tree = _Essentials().visit(ast.parse(path.read_bytes(), path))
    imports: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parent = _absolute(node, package)
            # In `from a import b`, either `a` or `a.b` is the module.
            imports.add(parent)
            imports.update(f"{parent}.{alias.name}" for alias in node.names)
    return ModuleCode(digest(ast.unparse(tree)), frozenset(imports))


@cache
def own_sources(*modules: str) -> dict[str, ModuleCode]:
    """Find these modules of the package, and all of its modules that they import.

    Two are left out, since they only hold names: `parts`, and the package's own `__init__`.
    """
    found: dict[str, ModuleCode] = {}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in found and (source := _own_source(module)):
            found[module] = source
            parent = module.rpartition(".")[0]
            waiting += [parent, *source.imports]
    return found


def code_digest(*modules: str) -> str:
    """Digest the code of `own_sources`."""
    return digest({name: source.digest for name, source in own_sources(*modules).items()})


@cache
def _own_source(module: str) -> ModuleCode | None:
    if not module.startswith("rrlearn.") or module == "rrlearn.parts":
        return None
    path = PACKAGE.parent.joinpath(*module.split("."))
    if (path / "__init__.py").is_file():
        return _remembered(path / "__init__.py", package=module)
    if path.with_suffix(".py").is_file():
        return _remembered(path.with_suffix(".py"), package=module.rpartition(".")[0])
    return None


def _remembered(path: Path, package: str) -> ModuleCode:
    """Cache `read_source` on disk, since parsing the package would cost each process a second."""
    key = digest(sha256(path), package, sha256(Path(__file__)), sys.version)
    kept = user_cache() / "sources" / key
    with suppress(OSError, ValueError):
        code, imports = json.loads(kept.read_bytes())
        return ModuleCode(code, frozenset(imports))
    source = read_source(path, package)
    with suppress(OSError):
        write_bytes(kept, json.dumps([source.digest, sorted(source.imports)]).encode())
    return source


def _absolute(node: ast.ImportFrom, package: str) -> str:
    """Return the module that a `from` statement names, with its leading dots resolved."""
    if node.level == 0:
        return str(node.module)
    start = package.rsplit(".", node.level - 1)[0]
    return f"{start}.{node.module}" if node.module else start


class _Essentials(ast.NodeTransformer):
    """Drops what cannot change a result: docstrings, and all that `unkeyed` marks."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        is_docstring = isinstance(node.value, ast.Constant)
        return None if is_docstring else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if _is_name(node.func, Label.__name__):
            node.args = []
        return self.generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST | None:
        is_estimate = any(_is_name(mark, estimate.__name__) for mark in node.decorator_list)
        return None if is_estimate else self.generic_visit(node)


def _is_name(node: ast.expr, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name
