"""The job that refits the recommended method on all rows, and saves it."""

from pathlib import Path

import numpy as np

from rrlearn.analysis.findings import Findings
from rrlearn.data.dataset import Dataset
from rrlearn.experiment.decode import redecode
from rrlearn.experiment.fit import fit
from rrlearn.experiment.recipe import load
from rrlearn.models.file import save_model
from rrlearn.models.model import Model


def fit_winner(output: Path, *, findings: str, dataset: str, missing: list[str], seed: int) -> None:
    found, data = Findings.load(findings), Dataset.load(Path(dataset))
    assert found.recommendation is not None
    arm = found.recommendation.arm
    method, _, decoder = arm.partition("/")
    recipe, rows = found.study["recipes"][method], data.take(np.arange(len(data.labels)))
    classifier, chosen = fit(recipe, rows, seed)
    parts = [recipe["learner"], recipe["binarization"]]
    if decoder:
        parts.append(found.study["decoders"][decoder])
        classifier = redecode(classifier, load(parts[-1]), recipe, chosen, rows, seed)
    model = Model(arm, chosen, data.table.columns, data.classes, tuple(missing), classifier)
    save_model(output, model, [part["reference"] for part in parts if "adapter" in part])
