"""Where stored results lie, and the description of the study that they hold."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import yaml
from pydantic import TypeAdapter

from rrlearn.parts import DECODERS
from rrlearn.study.description import DatasetDescription, StudyDescription
from rrlearn.study.plain import plain
from rrlearn.support import archives
from rrlearn.support.errors import InputError, unknown
from rrlearn.support.files import WORKFLOW

FORMAT = 1
RESULTS = "results.zip"  # in a report's folder
STUDY = "study.yaml"  # in that archive
REFERENCE = WORKFLOW / "reports" / "reference"


def bundled_results() -> dict[str, Path]:
    """Those that come with the package, by their studies' names."""
    return {path.parent.name: path for path in sorted(REFERENCE.glob(f"*/{RESULTS}"))}


def own_or_bundled(path: Path, name: str) -> Path:
    """Give the bundled results of this name, unless the user has results at the path."""
    is_own = path.is_file() or (path / RESULTS).is_file()
    return path if is_own else bundled_results().get(name, path)


def find_results(name: str, start: Path = Path()) -> Path:
    """From a bundled study's name, a report's folder, or the archive itself."""
    path = own_or_bundled(start / Path(name).expanduser(), name)
    if not path.exists():
        raise unknown("report's folder, or study with stored results,", name, bundled_results())
    if path.is_dir() and not (path / RESULTS).is_file():
        raise InputError(
            f"{path} holds no {RESULTS}. Give a report's folder. If an earlier rrlearn wrote it, "
            "run its study again."
        )
    return path / RESULTS if path.is_dir() else path


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report whatever is wrong with stored results in one sentence."""
    try:
        yield
    except InputError:
        raise
    except (*archives.DAMAGE, yaml.YAMLError, IndexError, TypeError) as error:
        raise InputError(
            f"{path} is damaged, or holds no results of rrlearn. Copy it again, or run its study."
        ) from error


def write_description(study: StudyDescription) -> bytes:
    """With no path, no name of an inner module, and none of a table's values."""
    portable = replace(
        study,
        datasets=tuple(map(_without_values, study.datasets)),
        recipes={method: recipe.portable() for method, recipe in study.recipes.items()},
        decoders={name: part.portable() for name, part in study.decoders.items()},
    )
    stored = {"format": FORMAT} | plain(portable)
    return yaml.dump(stored, Dumper=yaml.CSafeDumper, sort_keys=False, encoding="utf-8")


def read_description(path: Path) -> StudyDescription:
    """Its plug-ins are only names. They are never loaded."""
    with reading(path):
        stored = yaml.load(archives.unpack(path, STUDY)[STUDY], yaml.CSafeLoader)
        if stored["format"] > FORMAT:
            raise InputError(
                f"{path} has format {stored['format']}, from a newer rrlearn. Upgrade to read it."
            )
        study = TypeAdapter(StudyDescription).validate_python(stored)
    return replace(
        study,
        recipes={method: recipe.restored() for method, recipe in study.recipes.items()},
        decoders={name: part.restored(DECODERS) for name, part in study.decoders.items()},
    )


def _without_values(dataset: DatasetDescription) -> DatasetDescription:
    table = dataset.user_table
    if table is None:
        return dataset
    return replace(dataset, user_table=replace(table, notes=table.notes | {"reading": {}}))
