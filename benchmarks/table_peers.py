"""Fit one peer on a folder's train.csv, and print its probabilities for test.csv as CSV."""

import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import pandas as pd


def lightgbm(train: pd.DataFrame, test: pd.DataFrame, folder: Path, budget: int) -> pd.DataFrame:
    """With its defaults, which need no budget."""
    from lightgbm import LGBMClassifier

    features = train.drop(columns="y")
    texts = features.select_dtypes(exclude="number")
    types = {name: pd.CategoricalDtype(values.dropna().unique()) for name, values in texts.items()}
    for name, kind in types.items():  # a category that training did not see is missing
        test[name] = test[name].where(test[name].isin(kind.categories))
    model = LGBMClassifier(n_jobs=1, verbose=-1).fit(features.astype(types), train["y"])
    return pd.DataFrame(model.predict_proba(test.astype(types)), columns=model.classes_)


def autogluon(train: pd.DataFrame, test: pd.DataFrame, folder: Path, budget: int) -> pd.DataFrame:
    """Its default preset, with the models whose libraries are installed."""
    from autogluon.tabular import TabularPredictor

    predictor = TabularPredictor("y", path=str(folder / "autogluon"), verbosity=0)
    return predictor.fit(train, time_limit=budget, num_cpus=1).predict_proba(test)


def script(name: str, train: pd.DataFrame, test: pd.DataFrame, *_: object) -> pd.DataFrame:
    """One of a few untuned scikit-learn models, which gives its class a probability of 1."""
    from sklearn.compose import make_column_transformer
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler
    from sklearn.svm import SVC, LinearSVC

    features = train.drop(columns="y")
    if name.startswith("linear_svc"):
        (text,) = features
        steps = [(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), text)]
        if name == "linear_svc":
            groups = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
            steps.append((groups, text))
    else:
        numbers = list(features.select_dtypes("number"))
        steps = [
            (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
            (OneHotEncoder(handle_unknown="ignore"), list(features.columns.drop(numbers))),
        ]
    models = {
        "svc": SVC(C=10),
        "logistic": LogisticRegression(max_iter=300),
        "extra_trees": ExtraTreesClassifier(100 if train["y"].nunique() < 500 else 30),
    }
    model = models.get(name, LinearSVC(C=0.5)).set_params(random_state=0)
    pipeline = make_pipeline(make_column_transformer(*steps), model)
    return pd.get_dummies(pipeline.fit(features, train["y"]).predict(test), dtype=int)


def main() -> None:
    """The arguments are the peer, the folder and the budget in seconds."""
    name = sys.argv[1]
    peer = {"lightgbm": lightgbm, "autogluon": autogluon}.get(name, partial(script, name))
    folder = Path(sys.argv[2])
    train = pd.read_csv(folder / "train.csv")
    test = pd.read_csv(folder / "test.csv")
    with redirect_stdout(sys.stderr):
        probabilities = peer(train, test, folder, int(sys.argv[3]))
    probabilities.add_prefix("p_").to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    main()
