# Which scheme, where it costs most? Ten learners on 18 data sets of 20 to 1,109 classes.
# docs/statistics.md gives the protocol. Needs the network, or a mirror.
format: 1
title: With 20 to 1,109 classes, is it better to learn each pair of classes, or each class against
  the rest?
notes:
  - This study's predictions were fixed before it ran. Round robin is better than one against all
    for RIPPER, C4.5 and boosted C4.5. It is equivalent for the linear SVM, the SVM and RLSC. It is
    worse for xgboost and the RFM.
  - Three more predictions are on the experiments. C4.5's gain grows with the classes. The SVM's
    round robin gains from wrong labels, and from unequal classes.
  - Ten of the data sets had been used to try the RFM, the linear SVM or a table's run, but no two
    schemes had been compared on any by this protocol.
  - xgboost and the MLP are not tuned. Each has the one setting, of four and of three, with the best
    mean rank of both schemes in 2-fold cross-validation on the benchmark's data sets. The four
    costliest of those 56 were left out of that choice.
  - Two things differ from the protocol. The limit of a cell is 8 CPU minutes in place of 10, which
    would have taken over five hours. The sample for tuning keeps six rows of a class, and not five.
see_also:
  benchmark: Another study has more data sets, most of them with few classes.
folds: 3
sample_rows: 20000
max_minutes: 8

datasets: &all ["adiac:holdout", avonet, "banking77:holdout", "beer-styles:groups",
  "car-make:groups", "clinc150:holdout", "fifty-words:holdout", genomes, "gesture-mid-air:holdout",
  "hwu64:holdout", "msha-injuries:groups", "onet-titles:groups", "outdoor-objects:groups",
  "pig-cvp:holdout", "shapes-all:holdout", "stackoverflow:holdout", "trec50:holdout",
  "uji-rooms:groups"]

# The grids are the benchmark's.
learners:
  logistic:
    label: tuned logistic regression
    params: {solver: newton-cg}
    tune:
      <<: &search {strategy: growing, folds: holdout, rows: 3000}
      search:
        C: [0.1, 1, 10, 100]
  linear_svm:
    label: tuned linear SVM
    tune:
      <<: *search
      search:
        C: [0.0625, 0.25, 1, 4, 16, 64]
  svm:
    label: tuned SVM
    tune:
      <<: *search
      search:
        relative_gamma: [0.25, 1, 4]
        C: [1, 4, 16, 64]
  rlsc:
    label: tuned RLSC
    tune:
      <<: *search
      search:
        relative_gamma: [0.25, 1, 4]
        ridge: [0.015625, 0.0625, 0.25, 1]
  xgboost:
    params: {tree_method: exact, min_child_weight: 0.1, colsample_bylevel: 0.3, n_estimators: 30}
  mlp:
    base: "sklearn.neural_network:MLPClassifier"
    label: MLP
    params: {hidden_layer_sizes: [128], learning_rate_init: 0.01, alpha: 1.0, tol: 0.01}

methods:
  - ripper.one_vs_all.none
  - ripper.double_round_robin.none
  - ripper.dichotomies.none
  - c45.one_vs_all.none
  - c45.round_robin.none
  - c45.native.none
  - c45.dichotomies.none
  - c45.one_vs_all.boosting
  - c45.round_robin.boosting
  - c45.native.boosting
  - logistic.one_vs_all.none
  - logistic.round_robin.none
  - logistic.native.none
  - linear_svm.one_vs_all.none
  - linear_svm.round_robin.none
  - linear_svm.dichotomies.none
  - svm.one_vs_all.none
  - svm.round_robin.none
  - rlsc.one_vs_all.none
  - rlsc.round_robin.none
  - rfm.one_vs_all.none
  - rfm.round_robin.none
  - rfm.native.none
  - xgboost.one_vs_all.none
  - xgboost.round_robin.none
  - xgboost.native.none
  - mlp.one_vs_all.none
  - mlp.round_robin.none
  - mlp.native.none
  - extra_trees.native.none
  - random_forest.native.none
decoders: [wu_lin_weng]

extra:
  - datasets: [avonet, "banking77:holdout", "beer-styles:groups", "clinc150:holdout",
      "fifty-words:holdout", "hwu64:holdout", "onet-titles:groups", "pig-cvp:holdout",
      "shapes-all:holdout", "trec50:holdout", "uji-rooms:groups"]
    sweep: {classes: [5, 15, 50], sample_rows: 3000}
    methods: &both_ways
      - c45.round_robin.none
      - c45.one_vs_all.none
      - linear_svm.round_robin.none
      - linear_svm.one_vs_all.none
      - svm.round_robin.none
      - svm.one_vs_all.none
  - datasets: *all
    sweep: {classes: [20], noise: [0, 0.3], draws: 2, sample_rows: 3000}
    methods: *both_ways
  - datasets: *all
    sweep: {classes: [20], imbalance: [1, 10, 30], draws: 2, sample_rows: 3000}
    methods: *both_ways

comparisons:
  - [ripper.double_round_robin.none, ripper.one_vs_all.none]
  - [c45.round_robin.none, c45.one_vs_all.none]
  - [c45.round_robin.boosting, c45.one_vs_all.boosting]
  - [linear_svm.round_robin.none, linear_svm.one_vs_all.none]
  - [svm.round_robin.none, svm.one_vs_all.none]
  - [rlsc.round_robin.none, rlsc.one_vs_all.none]
  - [xgboost.round_robin.none, xgboost.one_vs_all.none]
  - [rfm.round_robin.none, rfm.one_vs_all.none]

secondary:  # the learners without a prediction, and each round robin by coupling
  - [logistic.round_robin.none, logistic.one_vs_all.none]
  - [mlp.round_robin.none, mlp.one_vs_all.none]
  - [ripper.double_round_robin.none/wu_lin_weng, ripper.one_vs_all.none]
  - [c45.round_robin.none/wu_lin_weng, c45.one_vs_all.none]
  - [c45.round_robin.boosting/wu_lin_weng, c45.one_vs_all.boosting]
  - [linear_svm.round_robin.none/wu_lin_weng, linear_svm.one_vs_all.none]
  - [svm.round_robin.none/wu_lin_weng, svm.one_vs_all.none]
  - [rlsc.round_robin.none/wu_lin_weng, rlsc.one_vs_all.none]
  - [xgboost.round_robin.none/wu_lin_weng, xgboost.one_vs_all.none]
  - [rfm.round_robin.none/wu_lin_weng, rfm.one_vs_all.none]
  - [logistic.round_robin.none/wu_lin_weng, logistic.one_vs_all.none]
  - [mlp.round_robin.none/wu_lin_weng, mlp.one_vs_all.none]

primary_factors: [classes, noise, imbalance]
