from typing import NamedTuple

from rrlearn.planning.description import *
from rrlearn.planning.jobs import *


class Analysis(NamedTuple):
    study: object
    scores: list
    render: object
    jobs: list


def plan_analysis(request, selection, cells, timings):
    from types import SimpleNamespace as S

    return Analysis(
        S(user_tables={}, too_costly=()),
        [
            S(
                predictions=[e.job.predictions for c in cells for e in c.jobs]
                + [t.timings for t in timings]
            )
        ],
        Render(subject="report", key="0" * 16, report=str(request.report)),
        [],
    )
