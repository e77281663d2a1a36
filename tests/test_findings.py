"""Each figure in the findings is a cell of a table in a reference report."""

import re
from base64 import b64decode
from functools import cache
from html import unescape

import pandas as pd
import pytest

from workdir import ROOT, text_of

REFERENCE = ROOT / "reports" / "reference"
RANGES = ["2–9", "10–19", "20+"]
PAIRWISE = "round robin / one against all"
INDEPENDENT = "without the data sets that have groups or mostly repeated rows"


@cache
def page(study):
    return (REFERENCE / study / "index.html").read_text().replace("\N{NO-BREAK SPACE}", " ")


def table(study, name):
    """As the page shows it."""
    html = re.search(rf'(?s)id="table-{name}".*?</table>', page(study))[0]
    lines = re.findall(r"<tr>(.*?)</tr>", html)
    cells = [list(map(unescape, re.findall(r"<t[dh]\b[^>]*>(.*?)</t[dh]>", x))) for x in lines]
    return pd.DataFrame(cells[1:], columns=cells[0])


def row(study, name, *cells):
    """The one row that has all these cells."""
    (found,) = (each for _, each in table(study, name).iterrows() if set(cells) <= set(each))
    return found


def ratio(row):
    return f"{row['Typical ratio']} {row['95 % interval']}"


def judged(row):
    return f"{ratio(row)}, {row['The first is']}"


def line(*cells):
    return f"| {' | '.join(cells)} |"


def in_the_readme():
    places = table("benchmark", "ranks")
    yield f"{len(places)} methods on {places['Data sets'][0]} data sets"
    errors = places["Mean error, %"]
    yield f"between {errors[:5].min()} and {errors[:5].max()} %"
    yield f"the last has {errors.iloc[-1]} %"
    for _, each in table("benchmark", "comparisons").query("Role == 'primary'").iterrows():
        learner = each["Comparison"].partition(":")[0]
        record = ", ".join(each[["Wins", "Ties", "Losses"]])
        yield line(learner, ratio(each), record, each["The first is"])


def on_the_best_methods():
    places = table("benchmark", "ranks")
    yield f"{len(places)} methods on {places['Data sets'][0]} data sets"
    for _, each in places[:10].iterrows():
        rank = f"{each['Mean rank']} {each['Its 95 % interval']}"
        yield line(each["Place"], each["Method"], rank, each["Mean error, %"], each["Seconds"])
    yield re.search(r"from the next \d+", text_of(page("benchmark")))[0]
    for method in ("RIPPER (double round robin)", "C4.5 (native)"):
        yield f"{method} has {ratio(row('benchmark', 'ranks', method))}"
    first = table("benchmark", "ranks-by-classes").query("Place == '1'")
    for _, each in first.iterrows():
        yield f"{each['Method']} on the {each['Data sets']} data sets with {each['Classes']}"


def on_the_schemes():
    for _, each in table("benchmark", "best-schemes").iterrows():
        yield line(each["Learner"], *(each[f"Scheme for {x} classes"] for x in RANGES))
    for learner, ranges in table("benchmark", "guide").groupby("Learner", sort=False):
        yield line(learner, *ranges.apply(judged, axis="columns"))
    for learner in ("tuned RLSC", "tuned xgboost"):
        pairwise, one_vs_all = (
            row("benchmark", "schemes", f"{learner} ({scheme})", "20+ classes")["Seconds"]
            for scheme in ("round robin", "one against all")
        )
        yield f"{pairwise} against {one_vs_all} seconds for {learner}"
    constant = row("benchmark", "constant-models", "xgboost (round robin)")
    yield f"On {constant['Most on']}, {constant['Constant there, %']} % of"


def on_the_causes():
    trees, machines = f"C4.5: {PAIRWISE}", f"tuned SVM: {PAIRWISE}"
    for rounds in ("1", "30"):
        yield f"{ratio(row('causes', 'sweep-strength', rounds))} with {rounds} round"
    yield f"multiplies it by {ratio(row('causes', 'slopes', 'twice as many boosting rounds'))}"
    slope = row("causes", "slopes", trees, "twice as many classes")
    yield f"by {ratio(slope)}, but Holm's p is {slope['Holm p']}"
    for noise, words in {"0": "with clean labels", "0.3": "with 30 % of them wrong"}.items():
        yield f"{ratio(row('causes', 'sweep-noise', machines, noise))} {words}"


def on_the_suite():
    linear = f"tuned linear SVM: {PAIRWISE}"
    yield f"is {judged(row('suite', 'comparisons', linear))}"
    independent = row("suite", "sensitivity", linear, INDEPENDENT)
    yield f"{independent['Data sets']} sets of independent rows it is {judged(independent)}"
    yield f"is {judged(row('suite', 'comparisons', f'xgboost: {PAIRWISE}'))}"
    claims = pd.read_csv(REFERENCE / "suite" / "tables" / "claims.csv")
    claims = claims[~claims["claim"].str.startswith("Q") & (claims["verdict"] != "not run")]
    yield f"{(claims['verdict'] == 'reproduced').sum()} of the {len(claims)} comparisons"
    by_mean = claims["geometric_verdict"].mask(claims["geometric_verdict"] == claims["verdict"])
    others = pd.concat([claims["sensitivity"].str.extract("“(.*?)”")[0], by_mean], axis="columns")
    for number, verdicts in others.dropna(how="all").fillna("–").iterrows():
        claim = claims.loc[number]
        yield line(claim["claim"], claim["comparison"], claim["verdict"], *verdicts)


def on_the_papers_data():
    for study in ("paper", "rifkin"):
        found = re.search(r"published (\d+) .*? and (\d+) of them", text_of(page(study)))
        yield f"{found[2]} of {found[1]} error rates"
        claims = pd.read_csv(REFERENCE / study / "tables" / "claims.csv")
        counts = claims["verdict"].value_counts()
        yield f"{counts['reproduced']} are reproduced, and {counts['undecided']} are undecided"
    slower = row("paper", "f9", "not reproduced")
    yield f"takes {slower['Measured']} {slower['Interval']} times as long"
    results = pd.read_csv(REFERENCE / "paper" / "tables" / "results.csv")
    errors = results.query("dataset == 'abalone' and protocol == 'cv'").set_index("method")
    yield f"has {errors['error_pct']['ripper.ordered.none']:.1f} % error"
    yield f"definition has {errors['error_pct']['ripper.ordered_strict.none']:.1f} %"


FINDINGS = [on_the_best_methods, on_the_schemes, on_the_causes, on_the_suite, on_the_papers_data]


@pytest.mark.parametrize(
    ("path", "part", "sources"),
    [
        ("README.md", r"## What we found.*?\n## ", [in_the_readme]),
        ("docs/findings.md", ".*", FINDINGS),
    ],
)
def test_the_findings_quote_the_reports_and_have_no_other_figures(path, part, sources):
    text = " ".join(re.search(part, (ROOT / path).read_text(), re.DOTALL)[0].split())
    quotes = [quote for source in sources for quote in source()]
    assert [quote for quote in quotes if quote not in text] == []
    for quote in quotes:
        text = text.replace(quote, "")
    assert re.findall(r"\b\d+\.\d+", text) == []


def test_the_findings_figure_is_the_answer_of_the_experiments():
    figure = re.search(r'(?s)id="figure-answer".*?<img src="[^,]*,([^"]*)"', page("causes"))
    assert (ROOT / "docs" / "causes.svg").read_bytes() == b64decode(figure[1])
