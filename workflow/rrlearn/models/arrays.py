"""Many arrays in few members of a zip archive: one .npy file for each dtype."""

from io import BytesIO
from math import prod
from typing import Literal, NamedTuple
from zipfile import ZipFile

import numpy as np

MEMBER = "arrays/{}.npy"
ALWAYS_UNPACKED = 2**27  # bytes
MAX_COMPRESSION = 250  # the level that models are saved at packs even zeros only 230 times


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
        """The array at a location."""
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
