"""The stored types of all built-in parts. A file can name these, and nothing else."""

from functools import cache
from importlib import import_module
from typing import Any

from rrlearn import parts
from rrlearn.support.references import module_of
from rrlearn.support.stored_types import BY_NAME, CONVERTERS, NAMES

# The stable names in each module, so that loading a model imports only what it holds. A new part
# works without a line here, but its models load more slowly.
HOMES = {
    "automl.blend": "mixture blend",
    "methods.temperature": "temperature_scaling",
    "automl.routing": "entity_centres known_rows two_blends",
    "methods.encoding": "indicators encoder",
    "methods.ensembles.bagging": "committee",
    "methods.ensembles.boosting": "boosted_models",
    "methods.ensembles.given": "plugin_ensemble",
    "methods.learners.adapter": "estimator_models",
    "methods.learners.kernels.gram": "rbf_kernel kernel_expansions",
    "methods.learners.knn": "neighbours",
    "methods.learners.libraries.linear_svm": "hyperplanes linear_model",
    "methods.learners.libraries.logistic": "logistic_model",
    "methods.learners.libraries.majority": "baseline_model",
    "methods.learners.libraries.random_forest": "forest",
    "methods.learners.libraries.sparse_svm": "sparse_hyperplanes",
    "methods.learners.libraries.xgboost": "xgboost_model",
    "methods.learners.rfm.laplace": "laplace_kernel",
    "methods.learners.rfm.learner": "rfm_machine rfm_machines",
    "methods.learners.rfm.leaves": "rfm_leaf rfm_tree",
    "methods.learners.rules.model": "rule_sets",
    "methods.learners.trees.model": "trees",
    "methods.learners.words": "word_columns word_models",
    "methods.multiclass.base": "classifier",
    "methods.multiclass.calibration": "sigmoids",
    "methods.multiclass.code": "code",
    "methods.multiclass.coded": "binary_models",
    "methods.multiclass.decoders.calibrated": "calibrated probabilities",
    "methods.multiclass.decoders.coupling": "hastie_tibshirani wu_lin_weng price",
    "methods.multiclass.decoders.distance": "hamming loss",
    "methods.multiclass.decoders.dynamic": "labelled_points dynamic",
    "methods.multiclass.decoders.given": "plugin_decoder_state plugin_decoder",
    "methods.multiclass.decoders.tie_breaks": (
        "vote_smaller vote_confidence vote_head_to_head sonneborn_berger"
    ),
    "methods.multiclass.decoders.tournaments": "dag knockout swiss qweighted",
    "methods.multiclass.decoders.vote": "vote",
    "methods.multiclass.decoders.weighted": "weighted_vote threshold_vote accuracy_vote correcting",
    "methods.multiclass.dichotomies": "path_product",
    "methods.multiclass.native": "single_model",
    "methods.multiclass.one_vs_all": "highest_score",
    "methods.multiclass.ordered": "decision_list",
    "methods.terms": "tf_idf",
    "methods.tuning.per_model": "mixed_models",
}


class UnknownTypeError(LookupError):
    """A file holds a stable name that no part has."""


def definition_of(name: str) -> Any:
    """Find the class or function that has a stable name."""
    if name not in BY_NAME:
        for module, names in HOMES.items():
            if name in names.split():
                import_module(f"rrlearn.{module}")
    if name not in BY_NAME:
        _import_all()
    if name not in BY_NAME:
        raise UnknownTypeError(name)
    return BY_NAME[name]


def instance_of(name: str, fields: dict[str, Any]) -> Any:
    """Build an instance of the class that has a stable name."""
    definition = definition_of(name)
    if not isinstance(definition, type):  # a file must not get a function called
        raise TypeError(f"'{name}' is not a class")
    return definition(**fields)


def stable_names() -> dict[Any, str]:
    """Return the stable name of each stored class and function."""
    _import_all()
    return NAMES


def convert(estimator: Any, module: str, class_name: str) -> Any:
    """Convert a library's estimator to its stored form, or return None if it has none."""
    _import_all()
    package = module.partition(".")[0]
    converter = CONVERTERS.get((package, class_name))
    return converter(estimator) if converter else None


@cache
def _import_all() -> None:
    """Import all built-in parts, which registers their stored types and their converters."""
    for module in HOMES:
        import_module(f"rrlearn.{module}")
    for table in (parts.LEARNERS, parts.BINARIZATIONS, parts.ENSEMBLES, parts.DECODERS):
        for reference in table.values():
            module_of(reference)
