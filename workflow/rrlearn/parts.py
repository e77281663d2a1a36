"""The built-in parts, by the names that a study uses.

Each name leads to the one record that holds all there is to know about its part. The records are
named by text, so that a job imports only the parts that it runs. A cache key holds those parts
and not this file, so a new line here refits nothing.
"""

# Subclasses of `learners.base.Learner`, whose arguments are the learner's parameters.
LEARNERS = {
    "ripper": "rrlearn.learners.rules.ripper:Ripper",
    "slipper": "rrlearn.learners.rules.slipper:Slipper",
    "c45": "rrlearn.learners.trees.c45:C45",
    "xgboost": "rrlearn.learners.libraries.xgboost:XGBoost",
    "random_forest": "rrlearn.learners.libraries.random_forest:RandomForest",
    "extra_trees": "rrlearn.learners.libraries.extra_trees:ExtraTrees",
    "logistic": "rrlearn.learners.libraries.logistic:Logistic",
    "linear_svm": "rrlearn.learners.libraries.linear_svm:LinearSVM",
    "majority": "rrlearn.learners.libraries.majority:Majority",
    "knn": "rrlearn.learners.knn:KNN",
    "svm": "rrlearn.learners.kernels.svm:SVM",
    "rlsc": "rrlearn.learners.kernels.rlsc:RLSC",
}

# Instances of `multiclass.base.Binarization`.
BINARIZATIONS = {
    "native": "rrlearn.multiclass.native:NATIVE",
    "one_vs_all": "rrlearn.multiclass.one_vs_all:ONE_VS_ALL",
    "ordered": "rrlearn.multiclass.ordered:ORDERED",
    "ordered_strict": "rrlearn.multiclass.ordered:ORDERED_STRICT",
    "round_robin": "rrlearn.multiclass.round_robin:ROUND_ROBIN",
    "double_round_robin": "rrlearn.multiclass.round_robin:DOUBLE_ROUND_ROBIN",
    "complete_code": "rrlearn.multiclass.output_codes:COMPLETE_CODE",
    "dense_code": "rrlearn.multiclass.output_codes:DENSE_CODE",
    "sparse_code": "rrlearn.multiclass.output_codes:SPARSE_CODE",
    "dichotomy": "rrlearn.multiclass.dichotomies:DICHOTOMY",
    "dichotomies": "rrlearn.multiclass.dichotomies:DICHOTOMIES",
}

# Instances of `ensembles.method.Ensemble`.
ENSEMBLES = {
    "none": "rrlearn.ensembles.method:NO_ENSEMBLE",
    "bagging": "rrlearn.ensembles.bagging:BAGGING",
    "boosting": "rrlearn.ensembles.boosting:BOOSTING",
    "bagged_boosting": "rrlearn.ensembles.bagged_boosting:BAGGED_BOOSTING",
}

# Instances of `multiclass.coded.Decoder`.
DECODERS = {
    "vote": "rrlearn.multiclass.decoders.vote:VOTE",
    "vote_smaller": "rrlearn.multiclass.decoders.tie_breaks:SMALLER",
    "vote_confidence": "rrlearn.multiclass.decoders.tie_breaks:CONFIDENCE",
    "vote_head_to_head": "rrlearn.multiclass.decoders.tie_breaks:HEAD_TO_HEAD",
    "sonneborn_berger": "rrlearn.multiclass.decoders.tie_breaks:SONNEBORN_BERGER",
    "weighted_vote": "rrlearn.multiclass.decoders.weighted:WEIGHTED",
    "accuracy_vote": "rrlearn.multiclass.decoders.weighted:BY_ACCURACY",
    "threshold_vote": "rrlearn.multiclass.decoders.weighted:ABOVE_THRESHOLD",
    "correcting": "rrlearn.multiclass.decoders.weighted:CORRECTING",
    "dynamic": "rrlearn.multiclass.decoders.dynamic:DYNAMIC",
    "price": "rrlearn.multiclass.decoders.coupling:PRICE",
    "hastie_tibshirani": "rrlearn.multiclass.decoders.coupling:HASTIE_TIBSHIRANI",
    "wu_lin_weng": "rrlearn.multiclass.decoders.coupling:WU_LIN_WENG",
    "calibrated": "rrlearn.multiclass.decoders.calibrated:CALIBRATED",
    "probabilities": "rrlearn.multiclass.decoders.calibrated:PROBABILITIES",
    "dag": "rrlearn.multiclass.decoders.tournaments:DAG",
    "knockout": "rrlearn.multiclass.decoders.tournaments:KNOCKOUT",
    "swiss": "rrlearn.multiclass.decoders.tournaments:SWISS",
    "qweighted": "rrlearn.multiclass.decoders.tournaments:QWEIGHTED",
    "hamming": "rrlearn.multiclass.decoders.distance:HAMMING",
    "loss": "rrlearn.multiclass.decoders.distance:LOSS",
}

# Instances of `metrics.base.Metric`.
METRICS = {
    "error": "rrlearn.metrics.error:ERROR",
    "balanced_accuracy": "rrlearn.metrics.balanced_accuracy:BALANCED_ACCURACY",
    "macro_f1": "rrlearn.metrics.macro_f1:MACRO_F1",
    "log_loss": "rrlearn.metrics.log_loss:LOG_LOSS",
    "brier": "rrlearn.metrics.brier:BRIER",
}
