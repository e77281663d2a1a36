# The study of a user's table. Its methods run as far as they suit the table's size.
format: 1
folds: 5

# Each learner gets the same budget: three candidates, by two inner folds of about 600 rows.
learners:
  xgboost:
    tune: {<<: &budget {folds: 2, rows: 600}, search: {max_depth: [2, 4, 6]}}
  random_forest:
    tune: {<<: *budget, search: {min_samples_leaf: [1, 3, 9]}}
  logistic:
    tune: {<<: *budget, search: {C: [0.1, 1, 10]}}
  svm:
    tune: {<<: *budget, search: {C: [1, 8, 64]}}
  c45:
    tune: {<<: *budget, search: {confidence: [0.25, 0.1, 0.5]}}
  ripper:
    tune: {<<: *budget, search: {optimizations: [2, 1, 0]}}

methods:
  - majority.native.none
  - logistic.native.none
  - random_forest.native.none
  - xgboost.native.none
  - ripper.one_vs_all.none
  - ripper.double_round_robin.none
  - ripper.double_round_robin.bagging
  - c45.round_robin.boosting
  - logistic.one_vs_all.none
  - logistic.round_robin.none
  - svm.one_vs_all.none
  - svm.round_robin.none
  - xgboost.one_vs_all.none

# Only under log loss, since a share of the votes is no probability.
decoders: [wu_lin_weng]
