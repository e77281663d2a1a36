"""A job keeps its binary models for other decoders. If they are too large, it decodes them."""

import pyarrow as pa
import pytest

from helpers import dataset, evaluated, noisy, recipe
from rrlearn.study.evaluation import decode
from rrlearn.support import storage
from workdir import Workdir

METHOD = "c45.round_robin.bagging"
DECODERS = ["wu_lin_weng", "knockout", "calibrated"]


def packed_size(packed):
    return len(pa.input_stream(memoryview(packed), "zstd").read())


@pytest.mark.parametrize("is_over", [False, True])
def test_models_are_kept_up_to_the_limit(is_over, monkeypatch):
    def largest_kept():
        _, trained = evaluated(dataset(*noisy()), recipe(METHOD), n_folds=3)
        return max(map(packed_size, trained.models))

    largest = largest_kept()
    monkeypatch.setattr(storage, "MAX_PACKED_BYTES", largest - is_over)
    assert (largest_kept() < largest) == is_over


def test_models_beyond_the_limit_are_fitted_again_only_for_a_decoder_that_is_added_later(
    tmp_path, monkeypatch
):
    def decoded(name, *runs):
        """What the last run's decoders predicted, and how often they fitted models again."""
        workdir = Workdir(tmp_path / name)
        fits.clear()
        for decoders in runs:
            plan = workdir.study(METHOD, decoders=decoders).steps(until="decode")
        outputs = [workdir.path / job.output for job in plan.jobs if job.rule == "decode"]
        return [storage.checksum(storage.read(path).columns, b"") for path in outputs], len(fits)

    fits = []
    fit = decode.fit
    monkeypatch.setattr(decode, "fit", lambda *training: fits.append(1) or fit(*training))
    expected, _ = decoded("kept", DECODERS)
    assert expected
    kept = [storage.read_objects(path) for path in (tmp_path / "kept").rglob("*.models")]
    smallest = min(packed_size(packed) for folds in kept for packed in folds)

    monkeypatch.setattr(storage, "MAX_PACKED_BYTES", smallest - 1)
    assert decoded("at once", DECODERS) == (expected, 0)
    assert decoded("later", DECODERS[1:], DECODERS) == (expected, 2 * 3)  # tables times folds
