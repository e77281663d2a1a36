"""The methods that are worth their time on each kind of table."""

from typing import NamedTuple

from rrlearn.data.reader.notes import TableSummary
from rrlearn.data.table import MAX_NARROW_CATEGORIES
from rrlearn.methods.names import MethodId

MANY_CLASSES = 200


class MethodList(NamedTuple):
    """Methods of config/table.yaml, in the order in which they enter."""

    core: list[MethodId]  # that run by default, however slow they are beside each other
    further: list[MethodId]

    @classmethod
    def of(cls, core: list[str], further: list[str]) -> "MethodList":
        """Parse the methods' names."""
        return cls(list(map(MethodId.parse, core)), list(map(MethodId.parse, further)))


# Where that is cheap, a learner runs in two ways, which shows what splitting the classes does.
NUMBERS = MethodList.of(
    ["rfm.native.none", "extra_trees.native.none"],
    [
        "logistic.native.none",
        "svm.round_robin.none",
        "xgboost.native.none",
        "svm.round_robin.none/wu_lin_weng",
        "logistic.one_vs_all.none",
    ],
)
NUMBERS_OF_MANY_CLASSES = MethodList.of(
    ["rfm.native.none", "few_trees.native.none"],
    ["logistic.native.none", "linear_svm.one_vs_all.none", "logistic.one_vs_all.none"],
)
TEXT = MethodList.of(
    ["linear_svm.one_vs_all.none"],
    ["svm.one_vs_all.none", "linear_svm.round_robin.none", "few_trees.native.none"],
)
MIXED = MethodList.of(
    ["linear_svm.one_vs_all.none", "rfm.native.none"],
    [
        "svm.one_vs_all.none",
        "logistic.native.none",
        "xgboost.native.none",
        "few_trees.native.none",
        "linear_svm.round_robin.none",
    ],
)


def list_for(summary: TableSummary) -> MethodList:
    """Choose by the kinds of the columns, and by the number of classes."""
    if not (summary.n_numeric or summary.n_categories):
        return TEXT
    if summary.text_lengths or max(summary.n_categories, default=0) > MAX_NARROW_CATEGORIES:
        return MIXED
    return NUMBERS_OF_MANY_CLASSES if len(summary.notes["classes"]) >= MANY_CLASSES else NUMBERS
