"""Python objects in the cache. Their paths digest the code, so only that code reads them back."""

import pickle
import zlib
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from rrlearn.support import storage

FASTEST_COMPRESSION = 1


def pack(thing: Any) -> bytes:
    """An object as compressed bytes, for `write`."""
    return zlib.compress(pickle.dumps(thing), FASTEST_COMPRESSION)


def write(path: Path, packed: list[bytes]) -> None:
    """Store packed objects in one file."""
    bounds = np.cumsum([0, *map(len, packed)]).tolist()
    joined = b"".join([*packed, b"\0"])  # the last byte keeps the column from being empty
    storage.write(path, {"bytes": np.frombuffer(joined, np.uint8)}, {"bounds": bounds})


def read(path: Path) -> Iterator[Any]:
    """The objects in a file, unpacked one at a time."""
    columns, record = storage.read(path)
    for begin, end in pairwise(record["bounds"]):
        packed = columns["bytes"][begin:end].data
        yield pickle.loads(zlib.decompress(packed))
