# Both papers' claims on 72 data sets that neither used. docs/statistics.md gives the protocol, which
# was fixed before the first run. Needs the network, or a mirror.
format: 1
title: On new data, is it better to learn each pair of classes, or each class against the rest?
claims: [F, R]
folds: 5
sample_rows: 2000

datasets: [ais, anneal, anuran, arrhythmia, audiology, authorship, automobile, avila, bach-chorales,
  beps, car-origin, cardiotocography, catsup, chile, cleveland, cnae-9, collins, contraceptive,
  date-fruit, dermatology, dmft, dry-bean, ecoli, eucalyptus, fars, fbis, fishing, flags, flavia,
  gtzan, hall-of-fame, hawks, hepatic-injury, hillenbrand, horse-colic, howells, iris, isolet,
  japanese-vowels, keystroke, kr-vs-k, leaf, libras, mfeat-fourier, mice-protein, micro-mass,
  music-origin, new-thyroid, olive, orl-faces, pendigits, penguins, plants-margin, primary-tumor,
  robot-failures, school-track, seeds, semeion, skulls, splice, steel-plates, texture,
  theorem-proving, urban-land-cover, usda-foods, user-knowledge, vertebral-column, vote92,
  wall-robot, wine, wine-quality-white, yale-faces]

# The grids were settled on the papers' data sets, in the studies rifkin and questions.
learners:
  linear_svm:
    label: tuned linear SVM
    tune:
      strategy: growing
      search:
        C: [0.0625, 0.25, 1, 4, 16, 64]
  svm:
    label: tuned SVM
    tune:
      strategy: growing
      search:
        relative_gamma: [0.25, 1, 4]
        C: [1, 4, 16, 64]
  rlsc:
    label: tuned RLSC
    tune:
      strategy: growing
      search:
        relative_gamma: [0.25, 1, 4]
        ridge: [0.015625, 0.0625, 0.25, 1]

methods:
  - ripper.one_vs_all.none
  - ripper.ordered.none
  - ripper.ordered.bagging
  - ripper.double_round_robin.none
  - ripper.double_round_robin.bagging
  - ripper.dichotomies.none
  - c45.one_vs_all.none
  - c45.one_vs_all.boosting
  - c45.native.none
  - c45.native.boosting
  - c45.native.bagging
  - c45.native.bagged_boosting
  - c45.round_robin.none
  - c45.round_robin.boosting
  - c45.round_robin.bagging
  - c45.round_robin.bagged_boosting
  - c45.dichotomies.none
  - linear_svm.one_vs_all.none
  - linear_svm.round_robin.none
  - svm.one_vs_all.none
  - svm.round_robin.none
  - rlsc.one_vs_all.none
  - rlsc.round_robin.none
  - xgboost.one_vs_all.none
  - xgboost.round_robin.none
  - xgboost.native.none

extra:
  - methods: [svm.round_robin.none]
    decoders: [calibrated]

comparisons:
  - [ripper.double_round_robin.none, ripper.one_vs_all.none]
  - [c45.round_robin.none, c45.one_vs_all.none]
  - [c45.round_robin.boosting, c45.one_vs_all.boosting]
  - [linear_svm.round_robin.none, linear_svm.one_vs_all.none]
  - [svm.round_robin.none, svm.one_vs_all.none]
  - [rlsc.round_robin.none, rlsc.one_vs_all.none]
  - [xgboost.round_robin.none, xgboost.one_vs_all.none]

secondary:
  - [c45.round_robin.none, c45.native.none]
  - [c45.round_robin.boosting, c45.native.boosting]
  - [xgboost.round_robin.none, xgboost.native.none]
  - [ripper.dichotomies.none, ripper.double_round_robin.none]
  - [c45.dichotomies.none, c45.round_robin.none]
  - [svm.round_robin.none/calibrated, svm.round_robin.none]
