"""Python objects in the cache. Their paths digest the code, so only that code reads them back."""

import pickle
import zlib
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from rrlearn.support import storage

FASTEST_COMPRESSION = 1


def pack(thing: Any) -> bytes:
    """An object as compressed bytes."""
    return zlib.compress(pickle.dumps(thing), FASTEST_COMPRESSION)


def unpack(packed: bytes) -> Any:
    """The reverse of `pack`."""
    return pickle.loads(zlib.decompress(packed))


def write(path: Path, packed: list[bytes]) -> None:
    """Store packed objects in one file."""
    bounds = np.cumsum([0, *map(len, packed)]).tolist()
    joined = b"".join([*packed, b"\0"])  # the last byte keeps the column from being empty
    storage.write(path, {"bytes": np.frombuffer(joined, np.uint8)}, {"bounds": bounds})


def read(path: Path) -> list[bytes]:
    """The packed objects in a file."""
    columns, record = storage.read(path)
    return [columns["bytes"][begin:end].tobytes() for begin, end in pairwise(record["bounds"])]
