"""A TfidfVectorizer before our wrappers and before scikit-learn's, on a folder's tables of text."""

import argparse
from pathlib import Path
from time import process_time

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from rrlearn import OneVsAllClassifier, RoundRobinClassifier
from tables import own_tables

WRAPPERS = (RoundRobinClassifier, OneVsOneClassifier, OneVsAllClassifier, OneVsRestClassifier)


def main() -> None:
    """Print each pipeline's error, and its CPU seconds to fit and to predict."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help=own_tables.__doc__)
    for name, train, test in own_tables(parser.parse_args().tables):
        for learner in (LinearSVC(), LogisticRegression(C=10)):
            for wrapper in WRAPPERS:
                pipeline = make_pipeline(TfidfVectorizer(), wrapper(learner))
                started = process_time()
                pipeline.fit(train["text"], train["y"])
                fitted = process_time()
                error = 100 - 100 * pipeline.score(test["text"], test["y"])
                print(
                    f"{name}, {wrapper.__name__}({learner}): {error:.1f} %, "
                    f"{fitted - started:.2f} + {process_time() - fitted:.2f} s",
                    flush=True,
                )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
