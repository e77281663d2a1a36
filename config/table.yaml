# The methods of a table's run. workflow/rrlearn/automl/lists.py says which come first for each kind
# of table. A larger budget then adds the others, in this order.
format: 1
folds: 5

# A learner tunes on a sample, and only where that has paid.
learners:
  few_trees: {base: extra_trees, label: 30 extra trees, params: {n_estimators: 30}}
  linear_svm:
    tune: {folds: holdout, rows: 3000, search: {C: [0.02, 0.1, 0.5]}}
  logistic:
    params: {solver: newton-cg}  # as exact as the default, and three times as fast on text
    tune: {folds: holdout, rows: 1500, search: {C: [0.1, 1, 10]}}
  svm:
    params: {gram_mb: 500}
    tune: {<<: &sample {folds: 3, rows: 600}, search: {relative_gamma: [0.25, 1, 4], C: [1, 4, 16, 64]}}
  xgboost:
    params: {n_estimators: 200, early_stopping_rounds: 10, learning_rate: 0.2, max_bin: 64,
      colsample_bynode: 0.3, min_child_weight: 0.1}
  c45:
    tune: {<<: *sample, search: {confidence: [0.25, 0.1, 0.5]}}
  ripper:
    tune: {<<: *sample, search: {optimizations: [2, 1, 0]}}

methods:
  - majority.native.none
  - rfm.native.none
  - linear_svm.one_vs_all.none
  - extra_trees.native.none
  - logistic.native.none
  - xgboost.native.none
  - svm.round_robin.none
  - svm.one_vs_all.none
  - linear_svm.round_robin.none
  - logistic.one_vs_all.none
  - logistic.round_robin.none
  - xgboost.one_vs_all.none
  - random_forest.native.none
  - ripper.one_vs_all.none
  - ripper.double_round_robin.none
  - c45.round_robin.boosting
  - ripper.double_round_robin.bagging
  - few_trees.native.none

# A round robin's votes say little of how sure it is, so it is also decoded by coupling.
decoders: [wu_lin_weng]
