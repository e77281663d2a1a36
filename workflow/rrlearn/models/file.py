"""model.rrl: a zip archive of a manifest and a skops file. Loading it runs no code from it."""

import json
import sys
import warnings
import zipfile
from importlib.metadata import packages_distributions, version
from os import PathLike
from pathlib import Path
from types import ModuleType

import skops.io

from rrlearn import __version__
from rrlearn.data.table import Column
from rrlearn.models.model import Model
from rrlearn.support.errors import InputError
from rrlearn.support.files import atomic

FORMAT = 1
MANIFEST, CLASSIFIER = "manifest.json", "classifier.skops"

# All that a model of built-in parts holds, beyond what skops itself trusts. Saved files name
# these, so moving one needs a migration.
TRUSTED = {
    f"{module}.{name}"
    for module, names in {
        "rrlearn.ensembles.bagging": "Committee",
        "rrlearn.ensembles.boosting": "BoostedModels",
        "rrlearn.learners.adapter": "EstimatorModels",
        "rrlearn.learners.encoding": "Encoder",
        "rrlearn.learners.kernels.gram": "KernelExpansions Kernel",
        "rrlearn.learners.rules.model": "RuleSets",
        "rrlearn.learners.trees.model": "Trees",
        "rrlearn.multiclass.base": "Classifier",
        "rrlearn.multiclass.code": "Code",
        "rrlearn.multiclass.coded": "BinaryModels",
        "rrlearn.multiclass.decoders.coupling": "hastie_tibshirani wu_lin_weng",
        "rrlearn.multiclass.decoders.distance": "hamming lowest_loss",
        "rrlearn.multiclass.decoders.tie_breaks": "confidence head_to_head smaller_class",
        "rrlearn.multiclass.decoders.tournaments": "dag knockout qweighted swiss",
        "rrlearn.multiclass.decoders.vote": "vote",
        "rrlearn.multiclass.decoders.weighted": (
            "accuracy_vote corrected_vote threshold_vote weighted_vote"
        ),
        "rrlearn.multiclass.native": "SingleModel",
        "rrlearn.multiclass.one_vs_all": "surest",
        "rrlearn.multiclass.ordered": "DecisionList",
        "numpy": "dtype",
        "scipy.sparse._csr": "csr_array",
        "sklearn.tree._tree": "Tree",
        "xgboost.core": "Booster",
        "xgboost.sklearn": "XGBClassifier",
    }.items()
    for name in names.split()
}


def save_model(path: Path, model: Model, plugins: list[str]) -> None:
    """`plugins` are references. The source of those that lie in files goes into the archive."""
    files = {reference.rpartition(":")[0] for reference in plugins}
    sources = {
        name: Path(file).read_text(encoding="utf-8")
        for name, module in list(sys.modules.items())
        if name.startswith("rrlearn_plugin_") and (file := module.__file__) in files
    }
    owners = packages_distributions()
    libraries = [
        x for name in ("numpy", "scipy", "sklearn", "skops", "xgboost") for x in owners[name]
    ]
    manifest = {
        "format": FORMAT,
        "versions": {"rrlearn": __version__} | {name: version(name) for name in libraries},
        "method": model.method,
        "parameters": model.parameters,
        "columns": [(column.name, column.categories) for column in model._columns],
        "classes": model._classes,
        "missing": model._missing,
        "plugins": [Path(reference).name for reference in plugins],
        "sources": sources,
    }
    with atomic(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
        archive.writestr(CLASSIFIER, skops.io.dumps(model._classifier), compresslevel=1)


def load_model(path: str | PathLike, trust: bool = False) -> Model:
    """Load a model.rrl. One that holds a plug-in runs its code, and so needs `trust`."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] > FORMAT:
                raise InputError(
                    f"{path} has format {manifest['format']}, from a newer rrlearn. Upgrade to "
                    "read it."
                )
            return _model(path, manifest, archive.read(CLASSIFIER), trust)
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"{path} does not exist. Give the path of a model.rrl.") from None
    except Exception as error:  # a damaged file makes the libraries raise almost anything
        raise InputError(
            f"{path} cannot be loaded as a model ({error}). Copy it again, or install the "
            f"versions that its {MANIFEST} lists."
        ) from error


def _model(path: str | PathLike, manifest: dict, stored: bytes, trust: bool) -> Model:
    types = skops.io.get_untrusted_types(data=stored)
    foreign = manifest["plugins"] or sorted({*types, *manifest["sources"]} - TRUSTED)
    if (foreign or manifest["sources"]) and not trust:
        raise InputError(
            f"{path} holds a plug-in ({', '.join(foreign)}), and loading it would run that code. "
            "If you trust the file, pass --trust, or trust=True in Python."
        )
    for name, source in manifest["sources"].items():
        module = sys.modules[name] = ModuleType(name)
        exec(compile(source, f"{path}:{name}", "exec"), module.__dict__)
    with warnings.catch_warnings():
        warnings.simplefilter("once")  # of other library versions, not once for each pair's model
        classifier = skops.io.loads(stored, trusted=types)
    columns = tuple(Column(name, x if x is None else tuple(x)) for name, x in manifest["columns"])
    names = columns, tuple(manifest["classes"]), tuple(manifest["missing"])
    return Model(manifest["method"], manifest["parameters"], *names, classifier)
