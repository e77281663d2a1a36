"""What a table's run has found out about its model, and how that is stored."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import yaml
from pydantic import TypeAdapter

from rrlearn.automl.blend import Mixture
from rrlearn.automl.blending import Blend
from rrlearn.automl.choice import Contrast
from rrlearn.automl.diagnostics import Confusion, Importance, TellingWords, Threshold
from rrlearn.automl.run import TableRun
from rrlearn.data.splitters import Unit
from rrlearn.methods.names import MethodId
from rrlearn.methods.temperature import Scaling
from rrlearn.study.analysis.findings import Findings, analyze, measure
from rrlearn.study.description import STUDY, StudyDescription, reading
from rrlearn.study.plain import plain
from rrlearn.study.results.frames import (
    frame_from_bytes,
    frame_to_bytes,
    rows_of,
    stacked,
    table_of,
)
from rrlearn.study.results.record import Sizes
from rrlearn.study.results.scores import PairRules
from rrlearn.study.results.stored import StoredResults, pack_results
from rrlearn.support.files import unpack_archive

FOLDER = "advice/"  # of its tables, in stored results


class Recommendation(NamedTuple):
    """A candidate, and the loss that it can be expected to have in the headline case."""

    method: MethodId  # the one that is saved
    advised: MethodId  # the same, unless the user asked for another
    best: MethodId  # the single method with the lowest loss
    loss: float
    low: float
    high: float
    is_corrected: bool  # for having been chosen on the rows that score it
    fold_rows: int  # that the tested models learnt from, on average
    all_rows: int  # that the saved model learns from


class ExpectedLoss(NamedTuple):
    """The saved model's loss on one case of new rows, with its 95 % interval."""

    rows: str  # as in `Case`
    loss: float
    low: float
    high: float


class PeriodLoss(NamedTuple):
    """The saved model's loss on one tested period of a case of later rows."""

    rows: str  # as in `Case`
    period: int  # from 1
    tested: int  # rows
    loss: float


class _MemberRow(NamedTuple):
    """One member of a blend, as it is stored."""

    method: MethodId
    share: float
    temperature: float
    smoothing: float
    overall_temperature: float  # the same for all members, like the next
    overall_smoothing: float


@dataclass(frozen=True, kw_only=True)
class Advice:
    """The choice of a table's model, and the evidence for it."""

    recommendation: Recommendation
    expected: list[ExpectedLoss]
    periods: list[PeriodLoss] = field(default_factory=list)  # which version 2 did not keep
    blend: Blend  # of the chosen candidate
    known_blend: Blend | None  # the same for rows like the table's own, if they get their own
    candidates: pd.DataFrame  # each one's loss, beside the chosen one's
    blend_results: pd.DataFrame  # the blend's row of the results, if it is a candidate
    contrasts: list[Contrast]  # that bear on whether binarizing helps
    confusions: dict[MethodId, Confusion]  # of the chosen candidate, and of the blend
    # The rest is about the chosen candidate.
    abstention: list[Threshold]
    confident: Threshold | None  # for an error of 5 %, if any reaches that
    calibration: pd.DataFrame  # as from `calibration_counts`
    rules: list[PairRules]  # for the classes that it confuses most
    words: list[TellingWords] = field(default_factory=list)  # if the table has text
    importance: list[Importance] = field(default_factory=list)  # which takes a further fit

    @property
    def mistakes(self) -> Confusion:
        """The confusion matrix of the saved model."""
        return self.confusions[self.recommendation.method]

    def to_tables(self) -> dict[str, pd.DataFrame]:
        """Give it as tables, by the names under which they are stored."""
        recommendation = self.recommendation._asdict() | {
            "advised": str(self.recommendation.advised)
        }
        return {
            "recommendation": pd.DataFrame([recommendation]),
            "expected": table_of(self.expected, ExpectedLoss),
            "periods": table_of(self.periods, PeriodLoss),
            "members": _members_table(self.blend),
            "known_members": _members_table(self.known_blend),
            "candidates": self.candidates,
            "blend": self.blend_results,
            "contrasts": table_of(self.contrasts, Contrast),
            "confusion": stacked([confusion.to_table() for confusion in self.confusions.values()]),
            "abstention": table_of(self.abstention, Threshold),
            "confident": table_of(filter(None, [self.confident]), Threshold),
            "calibration": self.calibration,
            "rules": table_of(self.rules, PairRules),
            "words": table_of(self.words, TellingWords),
            "importance": table_of(self.importance, Importance),
        }

    @classmethod
    def from_tables(cls, tables: dict[str, pd.DataFrame]) -> "Advice":
        """Read what `to_tables` gave."""
        (recommendation,) = rows_of(tables["recommendation"], Recommendation)
        by_method = tables["confusion"].groupby("method", sort=False)
        known_members = tables["known_members"]
        return cls(
            recommendation=recommendation._replace(
                advised=MethodId.parse(str(recommendation.advised))
            ),
            expected=rows_of(tables["expected"], ExpectedLoss),
            periods=rows_of(tables["periods"], PeriodLoss) if "periods" in tables else [],
            blend=_blend_of(tables["members"]),
            known_blend=_blend_of(known_members) if len(known_members) else None,
            candidates=tables["candidates"],
            blend_results=tables["blend"],
            contrasts=rows_of(tables["contrasts"], Contrast),
            confusions={method: Confusion.from_table(cells) for method, cells in by_method},
            abstention=rows_of(tables["abstention"], Threshold),
            confident=next(iter(rows_of(tables["confident"], Threshold)), None),
            calibration=tables["calibration"],
            rules=rows_of(tables["rules"], PairRules),
            words=rows_of(tables["words"], TellingWords) if "words" in tables else [],
            importance=rows_of(tables["importance"], Importance),
        )


def pack_table_results(stored: StoredResults, run: TableRun, advice: Advice) -> bytes:
    """Give the archive of a study's results, with the run and its advice added."""
    files = stored.to_files()
    fields = {"recommends": True} | plain(run)
    del fields["study"]
    files[STUDY] += yaml.dump(fields, Dumper=yaml.CSafeDumper, sort_keys=False, encoding="utf-8")
    without_features = replace(advice, rules=[], words=[])
    for name, table in without_features.to_tables().items():
        files[f"{FOLDER}{name}.parquet"] = frame_to_bytes(table)
    return pack_results(files)


def read_advice(path: Path, stored: StoredResults) -> tuple[TableRun, Advice] | None:
    """Read what `pack_table_results` has added to these results, if they are a table's."""
    with reading(path):
        files = unpack_archive(path)
        fields: dict[str, Any] = yaml.load(files[STUDY], yaml.CSafeLoader)
        if not fields.get("recommends"):
            return None
        fields |= {"study": stored.study, "has_raced": bool(fields.get("standings"))}
        members = (name for name in files if name.startswith(FOLDER))
        tables = {Path(name).stem: frame_from_bytes(files[name]) for name in members}
        return TypeAdapter(TableRun).validate_python(fields), Advice.from_tables(tables)


def _members_table(blend: Blend | None) -> pd.DataFrame:
    rows = []
    if blend:
        scalings, shares, overall = blend.mixture
        for method, share, scaling in zip(blend.members, shares, scalings, strict=True):
            rows.append(_MemberRow(method, share, *scaling, *overall))
    return table_of(rows, _MemberRow)


def _blend_of(table: pd.DataFrame) -> Blend:
    rows = rows_of(table, _MemberRow)
    mixture = Mixture(
        scalings=[Scaling(row.temperature, row.smoothing) for row in rows],
        shares=[row.share for row in rows],
        overall=Scaling(rows[0].overall_temperature, rows[0].overall_smoothing),
    )
    return Blend([row.method for row in rows], mixture)


class TableFindings(NamedTuple):
    """The findings of the run's study, and the advice on its model."""

    of_study: Findings
    run: TableRun
    advice: Advice

    @classmethod
    def of(cls, stored: StoredResults, run: TableRun, advice: Advice) -> "TableFindings":
        """Analyze the study as far as the run asks for that."""
        return cls(analyze(stored) if run.is_research else measure(stored), run, advice)

    @property
    def study(self) -> StudyDescription:
        """The study as it ran."""
        return self.run.study

    @property
    def size(self) -> Sizes:
        """The sizes of the table and its folds."""
        (size,) = rows_of(self.of_study.scores.sizes, Sizes)
        return size

    @property
    def unit(self) -> Unit:
        """What is independent in the table."""
        return Unit(self.size.unit)
