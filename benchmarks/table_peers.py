"""Fit one peer on a folder's train.csv, and print its probabilities for test.csv as CSV."""

import sys
from contextlib import redirect_stdout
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


def main() -> None:
    """The arguments are the peer, the folder and the budget in seconds."""
    peer = {"lightgbm": lightgbm, "autogluon": autogluon}[sys.argv[1]]
    folder = Path(sys.argv[2])
    train = pd.read_csv(folder / "train.csv")
    test = pd.read_csv(folder / "test.csv")
    with redirect_stdout(sys.stderr):
        probabilities = peer(train, test, folder, int(sys.argv[3]))
    probabilities.add_prefix("p_").to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    main()
