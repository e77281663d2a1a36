# Both sides of the dispute, on the data sets that need no network.
format: 1
title: Is it better to learn each pair of classes, or each class against the rest? A quick study
claims: [F, R]

datasets: [abalone:holdout, car, glass, image, sat:holdout, vehicle, vowel, yeast,
  automobile, cleveland, contraceptive, dermatology, ecoli, fars, libras, new-thyroid, splice]
sample_rows: {fars: 2000}

learners:
  xgboost:
    # With the usual 100 rounds and 256 bins, it takes nearly half of the training time.
    params: {n_estimators: 50, max_bin: 64}
  svm:
    label: tuned SVM
    tune:
      strategy: line
      folds: 3
      rows: 500
      search:
        gamma: [0.001, 0.004, 0.016, 0.0625, 0.25, 1, 4]
        C: [0.25, 1, 4, 16, 64]

methods:
  - ripper.one_vs_all.none
  - ripper.ordered.none
  - ripper.ordered.bagging
  - ripper.double_round_robin.none
  - ripper.double_round_robin.bagging
  - c45.one_vs_all.none
  - c45.native.none
  - c45.native.boosting
  - c45.round_robin.none
  - c45.round_robin.boosting
  - xgboost.native.none
  - xgboost.round_robin.none
  - svm.one_vs_all.none
  - svm.round_robin.none

# So that `rrlearn report` can also make the comparisons by log loss and by Brier score.
extra:
  - methods: [ripper.one_vs_all.none, ripper.double_round_robin.none, c45.round_robin.none,
      xgboost.round_robin.none, svm.one_vs_all.none, svm.round_robin.none]
    decoders: [probabilities]

comparisons:
  - [ripper.double_round_robin.none, ripper.ordered.none]
  - [ripper.double_round_robin.none, ripper.one_vs_all.none]
  - [c45.round_robin.none, c45.one_vs_all.none]
  - [c45.round_robin.none, c45.native.none]
  - [xgboost.round_robin.none, xgboost.native.none]
  - [svm.round_robin.none, svm.one_vs_all.none]
