"""How a model.rrl stores its classifier: as JSON under stable type names, and as arrays.

None, booleans, finite numbers, text and lists stand for themselves in the JSON. Any other value
is an object, whose keys say what it is:

- `{"type": name, "fields": {...}}`: an instance of a stored class
- `{"function": name}`: a stored function
- `{"array": [member, start, shape, order]}`: see `Location`
- `{"sparse": [data, indices, indptr], "shape": [...]}`: a matrix of compressed sparse rows
- `{"tuple": [...]}`, `{"dict": [[key, value], ...]}` and `{"float": "nan"}`
- `{"plugin": index, "name": ...}`: an item of the list in the skops archive
"""

import dataclasses
import json
from functools import cached_property
from io import BytesIO
from math import isfinite, prod
from types import FunctionType
from typing import Any, Literal, NamedTuple
from zipfile import ZipFile

import numpy as np
from scipy.sparse import csr_array

from rrlearn.automl.model import plugins, registry
from rrlearn.automl.model.fitted import Predictor

CLASSIFIER = "classifier.json"
PLUGIN_OBJECTS = "plugins.skops"

MEMBER = "arrays/{}.npy"
ALWAYS_UNPACKED = 2**27  # bytes
MAX_COMPRESSION = 250  # the level that models are saved at packs even zeros only 230 times


def write_classifier(archive: ZipFile, classifier: Predictor) -> None:
    """Add a classifier's members to an archive."""
    writer = _Writer()
    document = writer.encode(classifier)
    archive.writestr(CLASSIFIER, json.dumps(document, separators=(",", ":")))
    writer.arrays.write(archive)
    if writer.plugin_objects:
        archive.writestr(PLUGIN_OBJECTS, plugins.dump_objects(writer.plugin_objects))


def read_classifier(archive: ZipFile, trust: bool) -> Any:
    """Read an archive's classifier. Without `trust`, it may hold only stored types."""
    document = json.loads(archive.read(CLASSIFIER))
    return _Reader(archive, trust).decode(document)


class _Writer:
    def __init__(self) -> None:
        self.names = registry.stable_names()
        self.arrays = ArrayWriter()
        self.plugin_objects: list[Any] = []

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.number | np.bool_ | np.str_):
            value = value.item()
        # The exact type, since a subclass would come back without what it adds.
        kind = type(value)
        if value is None or kind in (bool, int, str):
            return value
        if kind is float:
            return value if isfinite(value) else {"float": str(value)}
        if kind is list:
            return [self.encode(item) for item in value]
        if kind is tuple:
            return {"tuple": self.encode(list(value))}
        if kind is dict:
            return {"dict": [self.encode(list(pair)) for pair in value.items()]}
        if kind is np.ndarray and not value.dtype.hasobject:
            return {"array": self.arrays.add(value)}
        if kind is csr_array:
            arrays = [value.data, value.indices, value.indptr]
            return {"sparse": self.encode(arrays), "shape": self.encode(list(value.shape))}
        if kind is FunctionType and value in self.names:
            return {"function": self.names[value]}
        if kind in self.names:
            fields = {name: self.encode(getattr(value, name)) for name in _field_names(value)}
            return {"type": self.names[kind], "fields": fields}
        return self._encode_foreign(value)

    def _encode_foreign(self, value: Any) -> Any:
        kind = type(value)
        stored_form = registry.convert(value, kind.__module__, kind.__name__)
        if stored_form is not None:
            return self.encode(stored_form)
        index = len(self.plugin_objects)
        self.plugin_objects.append(value)
        return {"plugin": index, "name": getattr(value, "__name__", kind.__name__)}


def _field_names(instance: Any) -> list[str]:
    """Name the arguments that build a dataclass or a named tuple again."""
    if dataclasses.is_dataclass(instance):
        return [field.name for field in dataclasses.fields(instance) if field.init]
    return list(instance._fields)


class _Reader:
    def __init__(self, archive: ZipFile, trust: bool) -> None:
        self.archive = archive
        self.trust = trust
        self.arrays = ArrayReader(archive)

    def decode(self, node: Any) -> Any:
        match node:
            case None | int() | float() | str():
                return node
            case list():
                return [self.decode(item) for item in node]
            case {"array": location}:
                return self.arrays.get(Location(*location))
            case {"type": name, "fields": fields}:
                arguments = {key: self.decode(value) for key, value in fields.items()}
                return registry.instance_of(name, arguments)
            case {"function": name}:
                return registry.definition_of(name)
            case {"sparse": arrays, "shape": shape}:
                return csr_array(tuple(self.decode(arrays)), shape=tuple(shape))
            case {"tuple": items}:
                return tuple(self.decode(items))
            case {"dict": pairs}:
                return dict(self.decode(pairs))
            case {"float": text}:
                return float(text)
            case {"plugin": index, "name": name}:
                if not self.trust:
                    raise plugins.UntrustedError([name])
                return self._plugin_objects[index]
        raise ValueError(f"{CLASSIFIER} holds an entry with the keys {list(node)}")

    @cached_property
    def _plugin_objects(self) -> list[Any]:
        return plugins.load_objects(self.archive.read(PLUGIN_OBJECTS))


class Location(NamedTuple):
    """Where an array lies in the archive."""

    member: int
    start: int  # counted in items
    shape: tuple[int, ...]
    order: Literal["C", "F"]  # kept, since a matrix product's rounding depends on it


class ArrayWriter:
    """Collects arrays, and lays those of one dtype end to end."""

    def __init__(self) -> None:
        self._members: dict[np.dtype, int] = {}
        self._pieces: list[list[np.ndarray]] = []
        self._lengths: list[int] = []
        # By id. Holding the array keeps its id from being reused.
        self._added: dict[int, tuple[np.ndarray, Location]] = {}

    def add(self, array: np.ndarray) -> Location:
        """Give an array its location. One that several models share is stored once."""
        if id(array) not in self._added:
            self._added[id(array)] = array, self._append(array)
        _, location = self._added[id(array)]
        return location

    def write(self, archive: ZipFile) -> None:
        """Write all that was added."""
        for dtype, member in self._members.items():
            items = np.concatenate(self._pieces[member], dtype=dtype)
            with archive.open(MEMBER.format(member), "w", force_zip64=True) as file:
                np.save(file, items, allow_pickle=False)

    def _append(self, array: np.ndarray) -> Location:
        if array.dtype not in self._members:
            self._members[array.dtype] = len(self._pieces)
            self._pieces.append([])
            self._lengths.append(0)
        member = self._members[array.dtype]
        order: Literal["C", "F"] = "F" if np.isfortran(array) else "C"
        location = Location(member, self._lengths[member], array.shape, order)
        self._pieces[member].append(array.ravel(order))
        self._lengths[member] += array.size
        return location


class ArrayReader:
    """Reads what an `ArrayWriter` wrote to an archive."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._members: dict[int, np.ndarray] = {}

    def get(self, location: Location) -> np.ndarray:
        """Return the array at a location."""
        member, start, shape, order = location
        if member not in self._members:
            self._members[member] = read_array(self._archive, MEMBER.format(member))
        items = self._members[member][start : start + prod(shape)]
        return items.reshape(shape, order=order)


def check_size(archive: ZipFile) -> None:
    """Refuse an archive that would fill the memory, since no model packs so well."""
    packed = sum(member.compress_size for member in archive.infolist())
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > max(ALWAYS_UNPACKED, MAX_COMPRESSION * packed):
        raise ValueError(f"it would unpack to {unpacked / 2**20:,.0f} MB, far more than a model")


def read_array(archive: ZipFile, member: str) -> np.ndarray:
    """Read a .npy member, but never a pickle."""
    content = archive.read(member)  # whole, since only then is its checksum tested
    return np.lib.format.read_array(BytesIO(content), allow_pickle=False)
