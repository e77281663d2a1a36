"""A fixture that plans small studies, with plug-ins that are each wrong in one way."""

import pytest
import yaml

from rrlearn.automl.request import read_request
from rrlearn.pipeline.plan import make_plan

PLUGINS = """
import numpy as np
from sklearn.naive_bayes import GaussianNB

class Binary(GaussianNB):
    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

def twins(n_classes, rng):
    return np.array([[1], *[[-1]] * (n_classes - 1)])

def too_few(probabilities, code):
    return probabilities[:, :1]

def one_sided(n_classes, rng, y):
    return np.ones((n_classes, 1))

def reversed_arguments(X, y):
    return 2 * np.eye(y.max() + 1) - 1

def by_far_column(n_classes, rng, X):
    return np.sign(X[0, 500]) * (2 * np.eye(n_classes) - 1)

class Untrained:
    pass

def no_classifier(estimator):
    return [estimator]
"""


@pytest.fixture
def plan(tmp_path):
    """Plans a bundled study by name, or a small one with the keys of a dict."""
    (tmp_path / "own.py").write_text(PLUGINS)

    def make(study=None, **config):
        if isinstance(study, dict):
            usual = {"datasets": ["glass"], "methods": ["c45.round_robin.none"]}
            (tmp_path / "study.yaml").write_text(yaml.safe_dump(usual | study, sort_keys=False))
            study = "study.yaml"
        return make_plan(read_request(config | {"study": study}, tmp_path))

    return make
