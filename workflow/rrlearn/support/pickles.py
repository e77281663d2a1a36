"""Python objects in the cache. Their paths digest the code, so only that code reads them back."""

import pickle
import zlib
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from rrlearn.support import storage


def pack(thing: Any) -> bytes:
    return zlib.compress(pickle.dumps(thing), 1)


def write(path: Path, packed: list[bytes]) -> None:
    bounds = np.cumsum([0, *map(len, packed)]).tolist()
    content = np.frombuffer(b"".join([*packed, b"\0"]), np.uint8)
    storage.write(path, {"bytes": content}, {"bounds": bounds})


def read(path: Path) -> Iterator[Any]:
    columns, record = storage.read(path)
    for begin, end in pairwise(record["bounds"]):
        yield pickle.loads(zlib.decompress(columns["bytes"][begin:end].data))
