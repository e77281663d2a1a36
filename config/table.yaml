# The study of a user's table. Its methods enter in this order, as far as the budget reaches.
format: 1
folds: 5

# Each learner is tuned as its own users would. The budget raises the rows as far as it can.
learners:
  logistic:
    params: {solver: newton-cg}  # as exact as the default, and three times as fast on text
    tune: {<<: &sample {folds: 3, rows: 600}, search: {C: [0.01, 0.1, 1, 10, 100]}}
  svm:
    params: {gram_mb: 500}
    tune: {<<: *sample, search: {relative_gamma: [0.25, 1, 4], C: [1, 4, 16, 64]}}
  xgboost:
    params: {n_estimators: 200, early_stopping_rounds: 10, learning_rate: 0.2, max_bin: 64}
  c45:
    tune: {<<: *sample, search: {confidence: [0.25, 0.1, 0.5]}}
  ripper:
    tune: {<<: *sample, search: {optimizations: [2, 1, 0]}}

methods:
  - majority.native.none
  - logistic.native.none
  - extra_trees.native.none
  - xgboost.native.none  # the last of those that always run, on a sample if need be
  - svm.one_vs_all.none
  - svm.round_robin.none
  - xgboost.one_vs_all.none
  - random_forest.native.none
  - logistic.one_vs_all.none
  - logistic.round_robin.none
  - ripper.one_vs_all.none
  - ripper.double_round_robin.none
  - c45.round_robin.boosting
  - ripper.double_round_robin.bagging
  - rfm.native.none

# A round robin's votes say little of how sure it is, so each is also decoded by coupling.
decoders: [wu_lin_weng]
