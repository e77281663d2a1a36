"""What the report's words mean, for a reader who has not read the papers."""

from collections.abc import Iterator

from rrlearn.analysis.findings import Findings
from rrlearn.report.blocks import Block, Idea, Points
from rrlearn.report.words import Words
from rrlearn.scoring.pairs import NO_ENSEMBLE
from rrlearn.study.description import StudyDescription
from rrlearn.study.names import MethodId

# What a built-in learner is, where its name does not say.
KINDS = {
    "ripper": "a rule learner",
    "slipper": "a boosted rule learner",
    "c45": "a decision tree",
    "xgboost": "gradient-boosted trees",
    "rlsc": "kernel ridge regression",
}
ALWAYS_EXPLAINED = ("native", "ordered", "double_round_robin")  # in a study, for the papers' sake
# Each term, with the names of the parts that it explains.
TERMS = {
    ("Native", "native"): "means no split: the learner takes all classes in one model.",
    ("Ordered", "ordered", "ordered_strict"): (
        "means that the classes take turns, the rarest first. Each model separates one class from "
        "those that are left, and the first to say yes decides."
    ),
    ("Double round robin", "double_round_robin"): (
        "trains two models for each pair, A against B and B against A. A rule learner describes "
        "only one of its two classes, so these differ."
    ),
    ("A code", "complete_code", "dense_code", "sparse_code"): (
        "gives each model its own split of the classes into two groups. The class that agrees best "
        "with the models' answers is predicted."
    ),
    ("Nested dichotomies", "dichotomy", "dichotomies"): (
        "split the classes into two groups, and each group again, with a model at each split."
    ),
    ("Bagged", "bagging", "bagged_boosting"): (
        "means that several models vote, each trained on a random resample of the rows."
    ),
    ("Boosted", "boosting", "bagged_boosting"): (
        "means that models are trained in turn, each with more weight on the earlier ones' errors."
    ),
    ("Wu–Lin–Weng", "wu_lin_weng"): (
        "is a way to combine the pairs' probabilities into one for each class, in place of a vote."
    ),
}


def section(findings: Findings, words: Words) -> Iterator[Block]:
    """The two main ways to split the classes, and the other terms that this study uses."""
    yield (
        "Many learners tell only two classes apart, so a problem with more classes is split into "
        "binary ones, which is called binarization. One against all (one-vs-rest) trains a model "
        "for each class against all the others, whereas round robin (one-vs-one) trains a model "
        "for each pair of classes and lets them vote."
    )
    yield Idea()
    used = {name for method in findings.results.methods for name in vars(method).values()}
    if findings.study.is_research:
        used.update(ALWAYS_EXPLAINED)
    terms = {term: meaning for (term, *names), meaning in TERMS.items() if used & set(names)}
    if terms:
        yield Points(terms)


def kind_of(method: MethodId, study: StudyDescription) -> str:
    """As in " (a rule learner)". Empty for an ensemble, or if the name says enough."""
    kind = KINDS.get(study.recipes[study.trained(method)].learner.name)
    return f" ({kind})" if kind and method.ensemble == NO_ENSEMBLE else ""
