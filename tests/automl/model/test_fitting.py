import json

import numpy as np
import pytest

from helpers import dataset, evaluated, noisy, recipe
from invented import describe
from rrlearn.automl.blend import Mixture
from rrlearn.automl.blending import Blend
from rrlearn.automl.model.fitting import choices_in, fit_members, members_of, typical
from rrlearn.automl.run import TableRun
from rrlearn.methods.names import MethodId
from rrlearn.methods.temperature import Scaling
from rrlearn.methods.tuning.shared import Tuner
from rrlearn.study.description import Origin

KNN = MethodId("knn", "native")
ALONE = Blend([KNN], Mixture([Scaling()], [1.0]))


def test_the_typical_parameters_are_medians_or_the_commonest_also_once_stored():
    search = {"C": [0.1, 1, 10, 100], "class_weight": [None, {1: 5}]}
    folds = [{"C": C, "class_weight": {1: 5} if C > 1 else None} for C in (100, 0.1, 10, 100, 1)]
    stored = json.loads(json.dumps(folds))
    method = recipe("logistic.native.none", search=search)
    assert typical(stored, method) == {"C": 10, "class_weight": {1: 5}}


def test_the_model_takes_what_the_folds_chose_and_tunes_no_more(monkeypatch):
    data = dataset(*noisy())
    method = recipe(str(KNN), search={"n_neighbors": [1, 3, 9, 27]})
    _, (predictions, _) = evaluated(data, method, n_folds=5)
    chosen = [record["chosen"] for record in predictions.record["folds"]["default"]]
    predicted = [(Origin(KNN), predictions)]
    monkeypatch.setattr(Tuner, "tune", lambda *_: pytest.fail("It tuned again."))
    run = TableRun(describe(recipes={KNN: method}))
    median = sorted(chosen, key=lambda each: each["n_neighbors"])[2]
    members = members_of(ALONE, run, choices_in(predicted))
    ((classifier, _, _),) = fit_members(members, data, seed=1)
    assert members[0].chosen == median == {"n_neighbors": classifier.parts()[0].n_neighbors}
    assert choices_in(predicted, fold=3) == {KNN: [chosen[3]]}


def test_a_member_that_cannot_afford_all_rows_still_has_each_class():
    X, y = noisy()
    data = dataset(X, np.where(np.arange(len(y)) == 7, 4, y))
    run = TableRun(describe(recipes={KNN: recipe(str(KNN))}), final_rows={KNN: 50})
    ((classifier, _, rows),) = fit_members(members_of(ALONE, run, choices_in([])), data, seed=1)
    assert len(classifier.parts()[0].points) == rows == 50
    assert sorted(classifier.classes) == [0, 1, 2, 3, 4]
