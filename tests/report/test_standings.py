from types import SimpleNamespace

import pandas as pd
import pytest

from rrlearn.report.sections.research.claims import sentences


@pytest.mark.parametrize(
    ("verdicts", "standing"),
    [
        (["yes", "not run"], "answered with yes as far as run"),
        (["yes", "inconclusive"], "answered with yes in part"),
        (["no", "not run"], "answered with no"),
        (["no", "inconclusive"], "answered with no in part, and otherwise still open"),
        (["no", "yes"], "answered partly with yes and partly with no"),
    ],
)
def test_one_verdict_does_not_speak_for_the_other_comparisons(verdicts, standing):
    claims = pd.DataFrame({"claim": "Q1", "family": "Q", "sensitivity": "", "verdict": verdicts})
    findings = SimpleNamespace(claims=claims, study=SimpleNamespace(claim_families=("Q",)))
    assert list(sentences(findings)) == [f"Of the open questions, Q1 is {standing}."]
