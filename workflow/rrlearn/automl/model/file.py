"""model.rrl: a zip archive of a manifest and a classifier."""

import hashlib
import json
import warnings
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from packaging.version import Version

from rrlearn import __version__
from rrlearn.automl.model import format_1, plugins
from rrlearn.automl.model.card import Card
from rrlearn.automl.model.checks import check_model
from rrlearn.automl.model.classifier import (
    CLASSIFIER,
    check_size,
    read_classifier,
    write_classifier,
)
from rrlearn.automl.model.fitted import FittedModel, Interface, Predictor
from rrlearn.automl.model.registry import UnknownTypeError
from rrlearn.data.reader.options import Reading
from rrlearn.data.table import Column
from rrlearn.support.errors import InputError
from rrlearn.support.files import ARCHIVE_DAMAGE, atomic
from rrlearn.support.messages import switch
from rrlearn.support.stored_types import find

FORMAT = 5
MANIFEST = "manifest.json"
CARD = "card.json"
XGBOOST = ("xgboost", "xgboost-cpu")
LIBRARIES = ("numpy", "scipy", "scikit-learn", "skops", *XGBOOST)  # whose versions it lists


def save_model(path: Path, model: FittedModel) -> None:
    """Write a model.rrl. It may replace another model, but no other file."""
    check_replaceable(path)
    manifest = {
        "format": FORMAT,
        "versions": _versions(),
        "method": model.method,
        "parameters": model.parameters,
        "columns": [column.as_stored() for column in model.columns],
        "classes": model.classes,
        "reading": model.reading.model_dump(mode="json"),
        "interface": model.interface and model.interface.as_stored(),
        "plugins": model.plugins.names,
        "sources": model.plugins.sources,
    }
    # The fastest level, since a model's arrays can be large.
    with atomic(path) as scratch, ZipFile(scratch, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        write_classifier(archive, model.classifier)
        if model.card:
            archive.writestr(CARD, model.card.model_dump_json())
        manifest["sha256"] = _checksum(archive, manifest)
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))


def check_replaceable(path: Path) -> None:
    """Refuse to write a model where a folder lies, or a file that holds something else."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of the model's file.")
    if not path.exists() or (path.is_file() and path.stat().st_size == 0):
        return
    with suppress(*ARCHIVE_DAMAGE), ZipFile(path) as archive:
        names = set(archive.namelist())
        if MANIFEST in names and names & {format_1.CLASSIFIER, CLASSIFIER}:
            return
    raise InputError(f"{path} is not a model, and so is not replaced. Give the model another name.")


def read_model(path: Path, trust: bool) -> FittedModel:
    """Read a model.rrl of any format. Without `trust`, refuse one that holds a plug-in."""
    try:
        with ZipFile(path) as archive:
            return _read_model(archive, trust)
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Give the path of a model.rrl.") from None
    except plugins.UntrustedError as error:
        raise InputError(
            f"{path} holds a plug-in ({error}), and loading it would run that code. "
            f"If you trust the file, pass {switch('trust')}."
        ) from None
    except UnknownTypeError as error:
        raise InputError(
            f"{path} holds the type '{error}', which rrlearn {__version__} does not know. "
            f"Upgrade to the version that its {MANIFEST} lists."
        ) from None
    except Exception as error:  # a damaged file makes the libraries raise almost anything
        raise InputError(
            f"{path} cannot be loaded as a model ({error}). Copy it again, or install the "
            f"versions that its {MANIFEST} lists."
        ) from error


def _versions() -> dict[str, str]:
    versions = {"rrlearn": __version__}
    for name in LIBRARIES:
        if installed := next(iter(distributions(name=name)), None):
            versions[name] = installed.version
    return versions


def _checksum(archive: ZipFile, manifest: dict[str, Any]) -> str:
    """Digest the manifest and the other members' CRCs, which the archive tests as it reads."""
    content = {key: value for key, value in manifest.items() if key not in ("sha256", "versions")}
    members = {
        member.filename: member.CRC for member in archive.infolist() if member.filename != MANIFEST
    }
    # Through JSON, which makes the keys text, as a reader will find them.
    text = json.dumps(json.loads(json.dumps([content, members])), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def _check_xgboost(archive: ZipFile, classifier: Predictor, saved_with: dict[str, str]) -> None:
    """Refuse an earlier xgboost, which may read a later one's model and predict otherwise."""
    saved = next(filter(None, map(saved_with.get, XGBOOST)), None)
    if not (saved and any(find("xgboost_model", classifier))):
        return
    installed = next(filter(None, map(_versions().get, XGBOOST)), "0")
    if Version(installed).release[:2] < Version(saved).release[:2]:
        raise InputError(
            f"{archive.filename} was made with xgboost {saved}, and {installed} is installed. "
            f"Run pip install 'xgboost>={saved}'."
        )


def _read_model(archive: ZipFile, trust: bool) -> FittedModel:
    check_size(archive)
    manifest = json.loads(archive.read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise InputError(
            f"{archive.filename} has format {manifest['format']}, from a newer rrlearn. "
            "Upgrade to read it."
        )
    if manifest["format"] >= 4 and manifest["sha256"] != _checksum(archive, manifest):
        raise ValueError("it has changed since it was saved")
    classifier = _read_classifier(archive, manifest, trust)
    _check_xgboost(archive, classifier, manifest["versions"])
    check_model(classifier, len(manifest["columns"]), len(manifest["classes"]))
    interface = manifest.get("interface")
    return FittedModel(
        manifest["method"],
        manifest["parameters"],
        tuple(Column.from_stored(*column) for column in manifest["columns"]),
        tuple(manifest["classes"]),
        _reading(manifest),
        classifier,
        interface and Interface.from_stored(interface),
        _read_card(archive, manifest["format"]),
        plugins.Plugins(manifest["plugins"], manifest["sources"]),
    )


def _read_card(archive: ZipFile, format: int) -> Card | None:
    if CARD not in archive.namelist():
        return None
    card = json.loads(archive.read(CARD))
    if format == 4:  # which lacks the last three fields of each blend
        card["histograms"] = card.pop("censuses")
        n_rows = sum(card["class_sizes"])
        for blend in card["blends"]:
            _, members, _ = blend
            rows = [min(member["most_rows"] or n_rows, n_rows) for member in members]
            votes = [
                "round_robin." in member["name"] and not member["decoder"] for member in members
            ]
            blend += [rows, [0] * len(members), votes]
    return Card.model_validate(card)


def _reading(manifest: dict[str, Any]) -> Reading:
    if manifest["format"] < 3:
        return Reading(missing=manifest["missing"], durations_in_seconds=False)
    return Reading.model_validate(manifest["reading"] | {"posix_dates": manifest["format"] == 3})


def _read_classifier(archive: ZipFile, manifest: dict[str, Any], trust: bool) -> Predictor:
    # The readers check trust again, for a file whose manifest hides its plug-ins.
    plugin_names = manifest["plugins"] or manifest["sources"]
    if trust:
        plugins.run_sources(manifest["sources"], str(archive.filename))
    elif plugin_names:
        raise plugins.UntrustedError(plugin_names)
    with warnings.catch_warnings():
        warnings.simplefilter("once")  # of other library versions, not once for each pair's model
        read = format_1.read_classifier if manifest["format"] == 1 else read_classifier
        classifier = read(archive, trust)
    if not isinstance(classifier, Predictor):
        raise TypeError("it holds no classifier")
    return classifier
