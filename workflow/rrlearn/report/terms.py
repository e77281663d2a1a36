"""What the report's words mean. Each is explained in the first section that uses it."""

import re
from collections.abc import Mapping

# By a pattern that finds the term.
TERMS = {
    "RIPPER": "RIPPER learns a list of if-then rules.",
    "SLIPPER": "SLIPPER learns weighted if-then rules.",
    r"C4\.5": "C4.5 learns a decision tree.",
    "SVM": "An SVM is a support vector machine. It has a Gaussian (RBF) kernel, unless its name "
    "or its settings say otherwise.",
    "RLSC": "RLSC is least squares with the same kernel, also called kernel ridge regression.",
    "xgboost": "xgboost learns many small trees, each of which corrects the earlier ones.",
    "random forest|extra trees": "A random forest and extra trees let many random trees vote.",
    "tuned": "A tuned learner tries several settings on its training rows, and keeps the best.",
    "bagged|bagging": "Bagged models vote, and each is trained on a random resample of the rows.",
    "boosted|boosting": "Boosted models are trained in turn, each with more weight on the rows "
    "that the earlier ones got wrong.",
    "native": "Native means that the classes are not split: one model takes them all.",
    "one against all": "One against all (one-vs-rest) trains a model for each class.",
    "round robin": "Round robin (one-vs-one) trains a model for each pair of classes.",
    "double round robin": "A double round robin trains two models for each pair, since a rule "
    "learner describes only one of its two classes.",
    "ordered(?! classes)": "Ordered means that the classes take turns, the rarest first. Each "
    "model separates one class from those that are left.",
    "(complete|dense|sparse) code": "A code gives each model its own split of the classes into two "
    "groups, and predicts the class that agrees best with the answers.",
    "dichotom(y|ies)": "Nested dichotomies split the classes into two groups, and each group "
    "again, with a model at each split.",
    "single machine": "The single machine is Crammer and Singer's SVM, which is native.",
    "decoders?": "A decoder turns the binary models' answers into a class, as a vote does.",
    "coupling|Wu–Lin–Weng": "A coupling, such as Wu–Lin–Weng's, combines the pairs' probabilities "
    "into one for each class, in place of a vote.",
    "tournaments?|decision DAG|knock-out|Swiss": "A tournament asks only some pairs. In the "
    "decision DAG and the knock-out a loser drops out, and the Swiss system pairs classes with "
    "like scores.",
    "QWeighted": "QWeighted finds the winner of the full vote, but skips the pairs that cannot "
    "change it.",
    "(its|low) confidence": "The confidence is the probability that a model gives its own answer.",
    "folds?": "A fold is a part of the rows that is held out of training, to test the model.",
    "log loss|Brier": "Log loss and the Brier score measure how good probabilities are. Lower is "
    "better.",
    "calibrat(ed|ion)": "Calibration rescales probabilities, so that of the predictions with a "
    "probability of 80 %, about 80 % are right.",
    "Holm": "Holm's p is the p-value, raised to allow for the number of comparisons.",
}


class Glossary:
    """Remembers which terms a page has explained."""

    def __init__(self, terms: Mapping[str, str]) -> None:
        self._unexplained = dict(terms)

    def new_in(self, text: str) -> list[str]:
        """The meanings of the terms that this text is the first to use."""
        used = [each for each in self._unexplained if re.search(rf"(?i)\b({each})\b", text)]
        return list(map(self._unexplained.pop, used))
