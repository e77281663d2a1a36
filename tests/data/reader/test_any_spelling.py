"""One table gives the same data set and the same predictions, however it is written."""

import io

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from test_one_way import train

from rrlearn.data.reader.options import TableOptions
from rrlearn.data.reader.read import read_dataset

SWAP = str.maketrans(",.", ".,")
AMOUNTS = {
    "plain": "{:.2f}".format,
    "grouped": "{:,.2f}".format,
    "dollars": lambda x: f"${x:,.2f}" if x >= 0 else f"(${-x:,.2f})",
    "decimal comma": lambda x: f"{x:.2f}".translate(SWAP),
    "grouped by points": lambda x: f"{x:,.2f}".translate(SWAP),
}
RATES = {"fraction": "{:.3f}".format, "percent": lambda x: f"{100 * x:.1f} %"}
DATES = [
    *("%Y-%m-%d %H:%M", "%Y/%m/%d %I:%M %p", "%m/%d/%Y %H:%M", "%m/%d/%y %H:%M", "%d.%m.%Y %H:%M"),
    *("%d-%b-%y %H:%M", "%d%b%Y:%H:%M:%S", "%B %d, %Y %H:%M", "%Y-%m-%dT%H:%M:%SZ"),
]
FORMATS = ["csv", "semicolons", "tabs", "excel", "parquet", "arff", "typed excel", "typed parquet"]


def table(seed):
    rng = np.random.default_rng(seed)
    minutes = pd.to_timedelta(rng.integers(60 * 365 * 1440, size=40), "min")
    frame = pd.DataFrame(
        {
            "amount": (rng.normal(size=40) * 5000).round(2),
            "rate": rng.uniform(0.05, 0.9, 40).round(3),
            "born": pd.Timestamp("1945-01-01") + minutes,
            "tick": "Fever",
        }
    )
    return frame.mask(rng.random(frame.shape) < 0.2).assign(kind=np.resize(list("abc"), 40))


def written(frame, amount, rate, date, blank, file_format):
    if file_format == "arff":
        return as_arff(frame)
    if not file_format.startswith("typed"):
        frame = frame.assign(
            amount=frame["amount"].map(AMOUNTS[amount], na_action="ignore"),
            rate=frame["rate"].map(RATES[rate], na_action="ignore"),
            born=frame["born"].dt.strftime(date),
        )
    if file_format.endswith("parquet"):
        return frame.to_parquet()
    if file_format.endswith("excel"):
        frame.to_excel(file := io.BytesIO(), index=False, na_rep=blank)
        return file.getvalue()
    separator = {"csv": ",", "semicolons": ";", "tabs": "\t"}[file_format]
    return frame.to_csv(index=False, sep=separator, na_rep=blank).encode()


def as_arff(frame):
    """ARFF declares its types, and so has one spelling of each."""
    types = ["real", "real", "date", "{Fever}", "{a,b,c}"]
    header = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(frame, types, strict=True))
    rows = frame.to_csv(index=False, header=False, na_rep="?", date_format="%Y-%m-%dT%H:%M:%S")
    return f"@relation t\n{header}@data\n{rows}".encode()


ways = st.tuples(
    *map(st.sampled_from, (list(AMOUNTS), list(RATES), DATES, ["", "NA", "#N/A"], FORMATS))
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 100), trained_as=ways, predicted_as=ways)
def test_every_format_and_spelling(tmp_path_factory, seed, trained_as, predicted_as):
    folder = tmp_path_factory.mktemp("spelling")
    frame = table(seed)
    frame.to_csv(folder / "clean", index=False)
    (folder / "train").write_bytes(written(frame, *trained_as))
    (folder / "new").write_bytes(written(frame, *predicted_as))
    clean, spelled = (
        read_dataset(TableOptions(file=str(folder / name), target="kind", split="random")).table
        for name in ("clean", "train")
    )
    assert [each.name for each in spelled.columns] == [each.name for each in clean.columns]
    np.testing.assert_array_equal(spelled.values, clean.values)
    expected = train(folder / "clean", split="random").predict_proba(folder / "clean")
    model = train(folder / "train", split="random")
    np.testing.assert_array_equal(model.predict_proba(folder / "new"), expected)
