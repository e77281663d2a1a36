"""One against all, or one-vs-rest: a model for each class, and the highest score wins."""

import numpy as np

from rrlearn.methods.learners.base import Models, softmax
from rrlearn.methods.multiclass.code import Code
from rrlearn.methods.multiclass.coded import BinaryOutputs, Decoder, Predefined
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label


class OneVsAll(Predefined):
    """Column i has class i on its positive side, and all others on its negative."""

    def gives_probabilities(self, models: list[Models]) -> bool:
        drops_some = self.decoder is HIGHEST_SCORE and any(batch.abstains for batch in models)
        return super().gives_probabilities(models) and not drops_some

    def code(self, n_classes: int, seed: int) -> Code:
        return Code.from_matrix(2 * np.eye(n_classes, dtype=np.int8) - 1, n_classes)


@stored("highest_score")
def highest_score(outputs: BinaryOutputs) -> np.ndarray:
    """Give each class its own model's score."""
    models = outputs.fitted.models
    if models.output != "probability":
        return softmax(2 * outputs.margins[0].T)
    probabilities = outputs.probabilities
    if models.abstains:
        # Only a rule that fires counts, which leaves the largest class if none does.
        probabilities = np.where(outputs.votes, probabilities, 0)
    return probabilities[0].T


HIGHEST_SCORE = Decoder(highest_score, keeps_probabilities=True)
ONE_VS_ALL = OneVsAll(HIGHEST_SCORE, label=Label("one against all"))
