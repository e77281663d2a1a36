"""The migration from format 1, whose classifier is a skops archive.

Such an archive names classes by their modules, and holds the libraries' private state. So its
schema and arrays are read as data, and only a plug-in's objects are left to skops.
"""

import json
from io import BytesIO
from types import SimpleNamespace
from typing import Any, TypeAlias
from zipfile import ZipFile

import numpy as np
from scipy.sparse import load_npz

from rrlearn.automl.model import plugins, registry
from rrlearn.automl.model.classifier import check_size, read_array
from rrlearn.automl.model.plugins import SCHEMA

Node: TypeAlias = dict[str, Any]  # of the schema, which has one for each value

CLASSIFIER = "classifier.skops"

# The names in release 1.0.0. They are history: no later move or rename changes them.
STABLE_NAMES = {
    "rrlearn.ensembles.bagging.Committee": "committee",
    "rrlearn.ensembles.boosting.Boosted": "boosted_models",
    "rrlearn.learners.adapter.Estimators": "estimator_models",
    "rrlearn.learners.encoding.Encoder": "encoder",
    "rrlearn.learners.kernels.gram.Expansions": "kernel_expansions",
    "rrlearn.learners.kernels.gram.Kernel": "rbf_kernel",
    "rrlearn.learners.rules.model.RuleSets": "rule_sets",
    "rrlearn.learners.trees.model.Trees": "trees",
    "rrlearn.multiclass.base.Classifier": "classifier",
    "rrlearn.multiclass.code.Code": "code",
    "rrlearn.multiclass.coded.Panel": "binary_models",
    "rrlearn.multiclass.decoders.coupling.hastie_tibshirani": "hastie_tibshirani",
    "rrlearn.multiclass.decoders.coupling.wu_lin_weng": "wu_lin_weng",
    "rrlearn.multiclass.decoders.distance.hamming": "hamming",
    "rrlearn.multiclass.decoders.distance.lowest_loss": "loss",
    "rrlearn.multiclass.decoders.given.GivenDecoder": "plugin_decoder",
    "rrlearn.multiclass.decoders.tie_breaks.confidence": "vote_confidence",
    "rrlearn.multiclass.decoders.tie_breaks.head_to_head": "vote_head_to_head",
    "rrlearn.multiclass.decoders.tie_breaks.smaller_class": "vote_smaller",
    "rrlearn.multiclass.decoders.tournaments.dag": "dag",
    "rrlearn.multiclass.decoders.tournaments.knockout": "knockout",
    "rrlearn.multiclass.decoders.tournaments.qweighted": "qweighted",
    "rrlearn.multiclass.decoders.tournaments.swiss": "swiss",
    "rrlearn.multiclass.decoders.vote.vote": "vote",
    "rrlearn.multiclass.decoders.weighted.accuracy_vote": "accuracy_vote",
    "rrlearn.multiclass.decoders.weighted.corrected_vote": "correcting",
    "rrlearn.multiclass.decoders.weighted.threshold_vote": "threshold_vote",
    "rrlearn.multiclass.decoders.weighted.weighted_vote": "weighted_vote",
    "rrlearn.multiclass.native.Whole": "single_model",
    "rrlearn.multiclass.one_vs_all.surest": "highest_score",
    "rrlearn.multiclass.ordered.DecisionList": "decision_list",
}
RENAMED_FIELDS = {"learnt": "decoder_state"}
CODE_FIELDS = ("start", "classes", "positive", "n_classes")  # skops saves a tuple by position

# xgboost's snapshot is the UBJSON object {"Config": ..., "Model": ...}. This is its second key.
XGBOOST_MODEL_KEY = b"L" + len("Model").to_bytes(8, "big") + b"Model"


def read_classifier(archive: ZipFile, trust: bool) -> Any:
    """Read an archive's classifier. Without `trust`, it may hold only built-in parts."""
    with ZipFile(BytesIO(archive.read(CLASSIFIER))) as skops_archive:
        check_size(skops_archive)
        reader = _Reader(skops_archive, trust)
        return reader.read(reader.schema)


class _Reader:
    def __init__(self, archive: ZipFile, trust: bool) -> None:
        self.archive = archive
        self.trust = trust
        self.schema: Node = json.loads(archive.read(SCHEMA))
        self.arrays: dict[str, np.ndarray] = {}  # so that models share them as they did

    def read(self, node: Node) -> Any:
        name = _full_name(node)
        if name in STABLE_NAMES:
            return self._read_built_in(node, STABLE_NAMES[name])
        match node["__loader__"]:
            case "JsonNode":
                return json.loads(node["content"])
            case "ListNode" if name == "builtins.list":
                return [self.read(item) for item in node["content"]]
            case "TupleNode" if name == "builtins.tuple":
                return tuple(self.read(item) for item in node["content"])
            case "NdArrayNode" if node["type"] == "numpy":
                array = self._read_array(node["file"])
                return array if name == "numpy.ndarray" else array.item()
            case "SparseMatrixNode":
                return load_npz(BytesIO(self.archive.read(node["file"])))
            case "TreeNode":
                return self._read_tree(node)
            case "ObjectNode" if name == "xgboost.sklearn.XGBClassifier":
                return self._read_xgboost(node)
        return self._read_foreign(node)

    def _read_array(self, member: str) -> np.ndarray:
        if member not in self.arrays:
            self.arrays[member] = read_array(self.archive, member)
        return self.arrays[member]

    def _read_built_in(self, node: Node, name: str) -> Any:
        if node["__loader__"] == "FunctionNode":
            return registry.definition_of(name)
        if name == "code":
            children = dict(zip(CODE_FIELDS, node["content"], strict=True))
        else:
            children = _renamed_fields(node)
        fields = {key: self.read(child) for key, child in children.items()}
        return registry.instance_of(name, fields)

    def _read_tree(self, node: Node) -> SimpleNamespace:
        """Rebuild the public arrays of a scikit-learn tree from its private state."""
        state = _attributes(node)
        nodes = self.read(state["nodes"])
        return SimpleNamespace(
            children_left=nodes["left_child"],
            children_right=nodes["right_child"],
            feature=nodes["feature"],
            threshold=nodes["threshold"],
            missing_go_to_left=nodes["missing_go_to_left"],
            value=self.read(state["values"]),
        )

    def _read_xgboost(self, node: Node) -> Any:
        """Cut the model, whose format is stable, out of the snapshot, whose format is not."""
        attributes = _attributes(node)
        handle = _attributes(attributes["_Booster"])["handle"]
        snapshot = self.archive.read(handle["file"])
        start = snapshot.index(XGBOOST_MODEL_KEY) + len(XGBOOST_MODEL_KEY)
        model = snapshot[start:].removesuffix(b"}")
        parameters = ("booster", "objective", "missing", "n_jobs")
        fields = {name: self.read(attributes[name]) for name in parameters}
        fields["content"] = np.frombuffer(model, np.uint8)
        return registry.instance_of("xgboost_model", fields)

    def _read_foreign(self, node: Node) -> Any:
        """Read a library's estimator as its stored form, or else as a plug-in's object."""
        estimator = _SavedEstimator(node, self)
        stored_form = registry.convert(estimator, node["__module__"], node["__class__"])
        if stored_form is not None:
            return stored_form
        if not self.trust:
            raise plugins.UntrustedError([_full_name(node)])
        return plugins.load_objects(self._archive_of(node))

    def _archive_of(self, node: Node) -> bytes:
        """Write a skops archive of this node alone."""
        members: set[str] = set()

        def migrate(inner: Node) -> Node:
            if "__loader__" not in inner:
                return inner
            if "file" in inner:
                members.add(inner["file"])
            # A plug-in may hold one of this package's estimators, and so its old types.
            return _under_current_names(inner)

        schema = json.loads(json.dumps(node), object_hook=migrate)
        schema["protocol"] = self.schema["protocol"]
        schema["_skops_version"] = self.schema["_skops_version"]
        content = BytesIO()
        with ZipFile(content, "w") as archive:
            archive.writestr(SCHEMA, json.dumps(schema))
            for member in members:
                archive.writestr(member, self.archive.read(member))
        return content.getvalue()


class _SavedEstimator:
    """Stands in for a scikit-learn estimator, and reads the attributes that it is asked for."""

    def __init__(self, node: Node, reader: _Reader) -> None:
        self._node = node
        self._reader = reader

    def __getattr__(self, name: str) -> Any:
        attributes = _attributes(self._node)
        if name not in attributes:
            raise AttributeError(name)
        if name == "estimators_":  # a forest's trees
            return [_SavedEstimator(tree, self._reader) for tree in attributes[name]["content"]]
        return self._reader.read(attributes[name])


def _full_name(node: Node) -> str:
    return f"{node['__module__']}.{node['__class__']}"


def _attributes(node: Node) -> dict[str, Node]:
    """Return the nodes of an object's attributes, which skops saves as a dictionary."""
    return node["content"]["content"]


def _renamed_fields(node: Node) -> dict[str, Node]:
    return {RENAMED_FIELDS.get(key, key): child for key, child in _attributes(node).items()}


def _under_current_names(node: Node) -> Node:
    """Point the node of a built-in type to where skops can import it."""
    name = _full_name(node)
    if name in STABLE_NAMES:
        definition = registry.definition_of(STABLE_NAMES[name])
        node["__module__"] = definition.__module__
        node["__class__"] = definition.__name__
        if node["__loader__"] == "ObjectNode":
            node["content"]["content"] = _renamed_fields(node)
    return node
