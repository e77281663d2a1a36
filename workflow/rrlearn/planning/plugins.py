"""A user's own learner, binarization or decoder: finding it, and trying it before any job."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from rrlearn.experiment.recipe import Part
from rrlearn.learners.adapter import EstimatorLearner
from rrlearn.learners.base import Learner
from rrlearn.multiclass.coded import Decoder
from rrlearn.multiclass.decoders.given import GivenDecoder
from rrlearn.support.errors import InputError
from rrlearn.support.references import resolve

ADAPTERS = {
    "learner": "rrlearn.learners.adapter:adapt",
    "binarization": "rrlearn.multiclass.output_codes:adapt",
    "decoder": "rrlearn.multiclass.decoders.given:adapt",
}


def plugin_part(kind: str, reference: str, study_file: Path) -> Part:
    """Find `file.py:name` beside the study file, or `package.module:name`."""
    separator = ":" if ":" in reference else "."
    source, _, name = reference.rpartition(separator)
    with errors_of(f"The {kind} {reference}"):
        if source.endswith(".py"):
            source = str((study_file.parent / source).resolve())
        resolve(f"{source}:{name}")
    return Part(f"{source}:{name}", ADAPTERS[kind])


@contextmanager
def errors_of(subject: str) -> Iterator[None]:
    """Report whatever goes wrong as an `InputError` about something that the user named."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None
    except Exception as error:
        raise InputError(f"{subject}: {type(error).__name__}: {error}") from None


def try_learner(learner: Learner) -> None:
    """Check that a plug-in fits two classes, predicts them, and survives being stored."""
    from sklearn import clone  # late, since most studies have no plug-in

    if isinstance(learner, EstimatorLearner):
        values = np.random.default_rng(0).random((200, 30))
        labels = (values[:, 0] > 0.5).astype(int)
        fitted = clone(learner.build()).fit(values, labels)
        restored = pickle.loads(pickle.dumps(fitted))
        predicted = np.asarray(restored.predict(values))
        if predicted.shape != labels.shape or not np.isin(predicted, labels).all():
            raise InputError("predict must return one of the training labels for each row.")


def try_decoder(decoder: Decoder) -> None:
    """Check that a plug-in scores the classes of a small round robin."""
    if isinstance(decoder.score, GivenDecoder):
        code = np.array([[-1, -1, 0], [1, 0, -1], [0, 1, 1]])
        decoder.score.checked(np.random.default_rng(0).random((5, 3)), code)
