# Rifkin and Klautau (2004) on their data sets and splits, with weak learners on the same folds.
format: 1
title: Is a model for each class as good as any other scheme, as Rifkin and Klautau (2004) found?
claims: [R]

datasets: [soybean:holdout, letter:holdout, sat:holdout, abalone:holdout, optical:holdout, glass,
  car, spectrometer, yeast, page-blocks]

learners:
  svm:
    label: tuned SVM
    tune:
      strategy: growing
      rows: 6000  # which only letter exceeds
      search:
        relative_gamma: [0.25, 1, 4]
        C: [1, 4, 16, 64]
  rlsc:
    label: tuned RLSC
    tune:
      strategy: growing
      rows: 6000
      search:
        relative_gamma: [0.25, 1, 4]
        ridge: [0.015625, 0.0625, 0.25, 1]
  # The way from a badly tuned SVM to a well tuned one.
  svm_stiff: {base: svm, label: SVM at C = 0.01, params: {C: 0.01}}
  svm_soft: {base: svm, label: SVM at C = 0.1, params: {C: 0.1}}
  svm_untuned: {base: svm, label: SVM at C = 1}

methods:
  - svm.one_vs_all.none
  - svm.round_robin.none
  - svm.dense_code.none
  - svm.sparse_code.none
  - svm.native.none
  - rlsc.one_vs_all.none
  - rlsc.round_robin.none
  - rlsc.dense_code.none
  - rlsc.sparse_code.none
  - svm_stiff.one_vs_all.none
  - svm_stiff.round_robin.none
  - svm_soft.one_vs_all.none
  - svm_soft.round_robin.none
  - svm_untuned.one_vs_all.none
  - svm_untuned.round_robin.none
  - ripper.one_vs_all.none
  - ripper.double_round_robin.none
  - ripper.double_round_robin.bagging
  - c45.one_vs_all.none
  - c45.round_robin.none
  - c45.one_vs_all.boosting
  - c45.round_robin.boosting
  - xgboost.one_vs_all.none
  - xgboost.round_robin.none

extra:
  # Ten classes would need 511 machines for each candidate of each fold.
  - datasets: [sat:holdout, glass, car, page-blocks]
    methods: [svm.complete_code.none]
  - methods: [svm.round_robin.none, svm.dense_code.none, svm.sparse_code.none]
    decoders: [hamming, loss]

comparisons:
  - [svm.round_robin.none, svm.one_vs_all.none]
  - [svm.dense_code.none, svm.one_vs_all.none]
  - [svm.sparse_code.none, svm.one_vs_all.none]
  - [svm.native.none, svm.one_vs_all.none]
  - [rlsc.one_vs_all.none, svm.one_vs_all.none]
  - [ripper.double_round_robin.none, ripper.one_vs_all.none]
