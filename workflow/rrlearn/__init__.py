"""How should a multi-class problem be split into binary ones?"""

from importlib import import_module
from typing import Any

__version__ = "3.0.0"

# Imported on first use, since a job of the workflow needs none of them and starts sooner without.
_HOMES = {
    "RipperClassifier": "estimators.learners",
    "SlipperClassifier": "estimators.learners",
    "C45Classifier": "estimators.learners",
    "SVMClassifier": "estimators.learners",
    "RLSClassifier": "estimators.learners",
    "RoundRobinClassifier": "estimators.wrappers",
    "OneVsAllClassifier": "estimators.wrappers",
    "OrderedClassifier": "estimators.wrappers",
    "OutputCodeClassifier": "estimators.wrappers",
    "NestedDichotomyClassifier": "estimators.wrappers",
    "BaggedClassifier": "estimators.ensembles",
    "BoostedClassifier": "estimators.ensembles",
    "TunedClassifier": "estimators.tuned",
    "compare": "notebook.comparison",
    "load_model": "models.model",
    "load_predictions": "notebook.predictions",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rrlearn' has no attribute '{name}'")
    return getattr(import_module(f"rrlearn.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
