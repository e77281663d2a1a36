"""How should a multi-class problem be split into binary ones?"""

from importlib import import_module
from typing import Any

__version__ = "3.0.0"

# Imported on first use, since a job of the workflow needs none of them and starts sooner without.
_HOMES = {
    "RipperClassifier": "methods.estimators.learners",
    "SlipperClassifier": "methods.estimators.learners",
    "C45Classifier": "methods.estimators.learners",
    "SVMClassifier": "methods.estimators.learners",
    "RFMClassifier": "methods.estimators.learners",
    "RLSClassifier": "methods.estimators.learners",
    "RoundRobinClassifier": "methods.estimators.wrappers",
    "OneVsAllClassifier": "methods.estimators.wrappers",
    "OrderedClassifier": "methods.estimators.wrappers",
    "OutputCodeClassifier": "methods.estimators.wrappers",
    "NestedDichotomyClassifier": "methods.estimators.wrappers",
    "BaggedClassifier": "methods.estimators.ensembles",
    "BoostedClassifier": "methods.estimators.ensembles",
    "TunedClassifier": "methods.estimators.tuned",
    "compare": "pipeline.compare",
    "load_model": "automl.model.model",
    "load_predictions": "pipeline.predictions",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rrlearn' has no attribute '{name}'")
    return getattr(import_module(f"rrlearn.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
