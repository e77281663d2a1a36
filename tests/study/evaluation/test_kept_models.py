"""A job keeps its binary models for other decoders, unless they are too large."""

import numpy as np
import pyarrow as pa
import pytest

from helpers import dataset, evaluated, noisy, recipe
from rrlearn.methods.recipe import Part
from rrlearn.parts import DECODERS
from rrlearn.study.evaluation.decode import decode
from rrlearn.support import storage


@pytest.mark.parametrize(("lacking", "n_kept"), [(0, 3), (1, 0)])
def test_models_beyond_the_limit_are_fitted_again_with_the_same_result(
    lacking, n_kept, monkeypatch
):
    data = dataset(*noisy())
    method = recipe("c45.round_robin.bagging")

    def run():
        folds, trained = evaluated(data, method, n_folds=3)
        decoded = decode(data, folds, method, 1, trained, {"it": Part(DECODERS["wu_lin_weng"])})
        return trained.models, decoded.columns["probabilities:it"]

    models, expected = run()
    largest = max(len(pa.input_stream(memoryview(packed), "zstd").read()) for packed in models)
    monkeypatch.setattr(storage, "MAX_PACKED_BYTES", largest - lacking)
    models, probabilities = run()
    assert len(models) == n_kept
    np.testing.assert_array_equal(probabilities, expected)
