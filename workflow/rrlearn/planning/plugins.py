"""A user's own learner, binarization or decoder: finding it, and trying it before any job."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import numpy as np

from rrlearn.experiment.recipe import Part, load
from rrlearn.support.errors import InputError
from rrlearn.support.files import sha256
from rrlearn.support.references import resolve

ADAPTERS = {
    "learner": "rrlearn.learners.adapter:adapt",
    "binarization": "rrlearn.multiclass.output_codes:adapt",
    "decoder": "rrlearn.multiclass.decoders.given:adapt",
}


def plugin_part(kind: str, reference: str, study_file: Path) -> Part:
    """From `file.py:name`, beside the study file, or from `package.module:name`."""
    source, colon, name = reference.rpartition(":")
    if not colon:
        source, _, name = reference.rpartition(".")
    with blamed(f"The {kind} {reference}"):
        if source.endswith(".py"):
            source = str((study_file.parent / source).resolve())
        resolve(f"{source}:{name}")
        file = source if source.endswith(".py") else import_module(source).__file__
        checksum = sha256(Path(str(file)))
    return {"reference": f"{source}:{name}", "adapter": ADAPTERS[kind], "checksum": checksum}


@contextmanager
def blamed(culprit: str) -> Iterator[None]:
    """Report whatever goes wrong as the fault of a part that the user named."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{culprit}: {error}") from None
    except Exception as error:
        raise InputError(f"{culprit}: {type(error).__name__}: {error}") from None


def try_learner(learner: object) -> None:
    """It must fit two classes, score them, and survive being stored."""
    from sklearn import clone

    if hasattr(learner, "build"):
        values = np.random.default_rng(0).random((200, 30))
        fitted = clone(learner.build()).fit(values, (values[:, 0] > 0.5).astype(int))
        predicted = np.asarray(pickle.loads(pickle.dumps(fitted)).predict(values))
        if predicted.shape != (200,) or not np.isin(predicted, (0, 1)).all():
            raise InputError("predict must return one of the training labels for each row.")


def try_decoder(part: Part) -> None:
    score = load(part).score
    if hasattr(score, "checked"):
        code = np.array([[-1, -1, 0], [1, 0, -1], [0, 1, 1]])
        score.checked(np.random.default_rng(0).random((5, 3)), code)
