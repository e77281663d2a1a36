"""Round robin, or one-vs-one: a model for each pair of classes, or two in the double form."""

from rrlearn.methods.multiclass.code import Code
from rrlearn.methods.multiclass.coded import Predefined
from rrlearn.methods.multiclass.decoders.vote import VOTE
from rrlearn.support.unkeyed import Label


class RoundRobin(Predefined):
    """A column for each pair of classes. The double form fits each from both sides."""

    pairwise = True

    def code(self, n_classes: int, seed: int) -> Code:
        return Code.all_pairs(n_classes)


ROUND_ROBIN = RoundRobin(VOTE, label=Label("round robin"))
DOUBLE_ROUND_ROBIN = RoundRobin(VOTE, flips=(False, True), label=Label("double round robin"))
