"""A saved model's plug-ins are the only part of a file that runs code, and so need trust."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import decode_source
from io import BytesIO
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple
from zipfile import ZipFile

from rrlearn.support.references import module_of

# A plug-in may hold our own objects, which skops names by their modules. Each key is the start of
# such a name in an earlier release, and the first that fits gives the start of today's module.
MOVED = {
    "rrlearn.encoding.encoder": "rrlearn.methods.encoding",
    "rrlearn.encoding.sparse": "rrlearn.methods.encoding",
    "rrlearn.ensembles": "rrlearn.methods.ensembles",
    "rrlearn.estimators.parts": "rrlearn.methods.estimators.wrapper_base",
    "rrlearn.estimators.wrappers.BaggedClassifier": "rrlearn.methods.estimators.ensembles",
    "rrlearn.estimators.wrappers.BoostedClassifier": "rrlearn.methods.estimators.ensembles",
    "rrlearn.estimators": "rrlearn.methods.estimators",
    "rrlearn.learners.encoding": "rrlearn.methods.encoding",
    "rrlearn.learners.wide": "rrlearn.methods.encoding",
    "rrlearn.learners": "rrlearn.methods.learners",
    "rrlearn.multiclass": "rrlearn.methods.multiclass",
    "rrlearn.tables.options": "rrlearn.data.reader.options",
    "rrlearn.tables.reading": "rrlearn.data.reader.options",
    "rrlearn.tuning.mixed_models": "rrlearn.methods.tuning.per_model",
    "rrlearn.tuning": "rrlearn.methods.tuning",
}
SCHEMA = "schema.json"  # of a skops archive


class UntrustedError(Exception):
    """A file holds these plug-ins, and the user has not said that they trust it."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__(", ".join(names))


class Plugins(NamedTuple):
    """Those that a model holds."""

    names: Sequence[str] = ()
    sources: Mapping[str, str] = {}  # as from `read_sources`

    @classmethod
    def of(cls, references: list[str]) -> "Plugins":
        """Name these plug-ins, and read the source of those that lie in files."""
        return cls([Path(reference).name for reference in references], read_sources(references))


def read_sources(references: Iterable[str]) -> dict[str, str]:
    """Read the source of each plug-in that lies in a file, by the name of its module."""
    sources = {}
    for reference in references:
        file = reference.rpartition(":")[0]
        if file.endswith(".py"):
            module = module_of(reference)
            sources[module.__name__] = decode_source(Path(file).read_bytes())
    return sources


def run_sources(sources: dict[str, str], origin: str) -> None:
    """Import what `read_sources` gave. Tracebacks name `origin` as the file."""
    for name, source in sources.items():
        module = ModuleType(name)
        sys.modules[name] = module
        exec(compile(source, f"{origin}:{name}", "exec"), module.__dict__)


def dump_objects(objects: Any) -> bytes:
    """Write objects of any type as a skops archive."""
    import skops.io  # late, since it imports all of scikit-learn

    return skops.io.dumps(objects)


def load_objects(content: bytes) -> Any:
    """Build whatever a skops archive names. This is only for a file that the user trusts."""
    import skops.io

    content = _with_current_modules(content)
    types = skops.io.get_untrusted_types(data=content)
    return skops.io.loads(content, trusted=types)


def _with_current_modules(content: bytes) -> bytes:
    def migrate(node: dict[str, Any]) -> dict[str, Any]:
        module = str(node.get("__module__"))
        name = f"{module}.{node.get('__class__')}."
        if start := next((start for start in MOVED if name.startswith(f"{start}.")), None):
            node["__module__"] = MOVED[start] + module[len(start) :]
        return node

    migrated = BytesIO()
    with ZipFile(BytesIO(content)) as old, ZipFile(migrated, "w") as new:
        schema = json.dumps(json.loads(old.read(SCHEMA), object_hook=migrate))
        for member in old.namelist():
            new.writestr(member, schema if member == SCHEMA else old.read(member))
    return migrated.getvalue()
