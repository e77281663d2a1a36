# Which method should I use? The suite's data sets with honest folds, and today's learners, tuned.
# docs/statistics.md gives the protocol. Needs the network, or a mirror.
format: 1
title: Is it better to learn each pair of classes, or each class against the rest? And which method
  is best?
notes:
  - This study was planned knowing the results of the suite, which has the same data sets, and those
    of some trials with a tuned xgboost and with folds by group. Its file was fixed before it ran.
  - The methods are compared on the 56 data sets whose rows are independent or whose groups are
    recorded. The rows of the 16 extra ones depend on each other in a way that was not recorded, so
    those count only in a sensitivity check.
  - To fit into the time, xgboost chooses among four settings, and it and logistic regression choose
    on one inner split. That holds for each of their binarizations alike.
  - The RFM and the MLP were added once the other methods' results were known. The RFM's design was
    chosen with these data sets in view. The MLP has one setting, which was fixed before it ran.
see_also:
  many: The RFM was designed with these data sets in view, which flatters it. They have at most 100
    classes. Another study has other data sets, of up to 1,109.
folds: 5
sample_rows: 2000

datasets: [ais, anneal, "anuran:groups", arrhythmia, audiology, "authorship:groups",
  "bach-chorales:groups", beps, car-origin, "cardiotocography:groups", "catsup:groups", chile,
  cleveland, cnae-9, collins, contraceptive, date-fruit, dermatology, dry-bean, ecoli,
  "eucalyptus:groups", fbis, fishing, flags, flavia, hall-of-fame, hawks, hepatic-injury,
  "hillenbrand:groups", horse-colic, howells, iris, "japanese-vowels:groups", kr-vs-k, leaf,
  mfeat-fourier, "mice-protein:groups", music-origin, new-thyroid, olive, orl-faces, penguins,
  plants-margin, primary-tumor, robot-failures, school-track, seeds, skulls, steel-plates,
  theorem-proving, urban-land-cover, user-knowledge, vertebral-column, wine, wine-quality-white,
  yale-faces]

# The searches were settled on the papers' data sets. The first three are the suite's.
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
  tuned_xgboost:
    base: xgboost
    label: best-of-four xgboost
    tune:
      folds: holdout
      search:
        - {}
        - {tree_method: exact, min_child_weight: 0.01, colsample_bytree: 0.3}
        - {tree_method: exact, min_child_weight: 0.1, colsample_bylevel: 0.3, n_estimators: 30}
        - {tree_method: exact, min_child_weight: 0.1, colsample_bytree: 0.5, n_estimators: 30,
           max_depth: 2}
  logistic:
    label: tuned logistic regression
    params: {solver: newton-cg}
    tune:
      folds: holdout
      search:
        C: [0.1, 1, 10, 100]
  knn:
    label: tuned nearest neighbours
    tune:
      search:
        n_neighbors: [1, 3, 5, 9, 15, 25]
  tuned_c45:
    base: c45
    label: tuned C4.5
    tune:
      search:
        confidence: [0.1, 0.25, 0.5]
        min_rows: [1, 2, 5]
  mlp:
    base: "sklearn.neural_network:MLPClassifier"
    label: MLP
    params: {hidden_layer_sizes: [64], learning_rate_init: 0.01, alpha: 0.01, tol: 0.01}

methods: &methods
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
  - c45.dense_code.none
  - tuned_c45.one_vs_all.none
  - tuned_c45.round_robin.none
  - linear_svm.one_vs_all.none
  - linear_svm.round_robin.none
  - svm.one_vs_all.none
  - svm.round_robin.none
  - rlsc.one_vs_all.none
  - rlsc.round_robin.none
  - xgboost.one_vs_all.none
  - xgboost.round_robin.none
  - xgboost.native.none
  - tuned_xgboost.one_vs_all.none
  - tuned_xgboost.round_robin.none
  - tuned_xgboost.native.none
  - logistic.one_vs_all.none
  - logistic.round_robin.none
  - logistic.native.none
  - knn.one_vs_all.none
  - knn.round_robin.none
  - knn.native.none
  - random_forest.native.none
  - extra_trees.native.none
  - rfm.native.none
  - rfm.one_vs_all.none
  - rfm.round_robin.none
  - mlp.native.none
  - mlp.one_vs_all.none
  - mlp.round_robin.none

extra:
  - &calibrated {methods: [svm.round_robin.none], decoders: [calibrated]}
  - &coupled
    methods: [tuned_xgboost.round_robin.none, logistic.round_robin.none]
    decoders: [wu_lin_weng]
  - datasets: &dependent [automobile, avila, dmft, fars, gtzan, isolet, keystroke, libras,
      micro-mass, pendigits, semeion, splice, texture, usda-foods, vote92, wall-robot]
    methods: *methods
  - {<<: *calibrated, datasets: *dependent}
  - {<<: *coupled, datasets: *dependent}

comparisons:
  - [ripper.double_round_robin.none, ripper.one_vs_all.none]
  - [c45.round_robin.none, c45.one_vs_all.none]
  - [tuned_c45.round_robin.none, tuned_c45.one_vs_all.none]
  - [c45.round_robin.boosting, c45.one_vs_all.boosting]
  - [knn.round_robin.none, knn.one_vs_all.none]
  - [logistic.round_robin.none, logistic.one_vs_all.none]
  - [linear_svm.round_robin.none, linear_svm.one_vs_all.none]
  - [svm.round_robin.none, svm.one_vs_all.none]
  - [rlsc.round_robin.none, rlsc.one_vs_all.none]
  - [tuned_xgboost.round_robin.none, tuned_xgboost.one_vs_all.none]

secondary:
  - [tuned_xgboost.one_vs_all.none, tuned_xgboost.native.none]
  - [logistic.one_vs_all.none, logistic.native.none]
  - [tuned_xgboost.round_robin.none/wu_lin_weng, tuned_xgboost.native.none, log_loss]
  - [logistic.round_robin.none/wu_lin_weng, logistic.native.none, log_loss]
