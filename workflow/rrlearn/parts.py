"""The built-in parts, by the names that a study uses.

Each name leads to the one record that holds all there is to know about its part. The records are
named by text, so that a job imports only the parts that it runs. A cache key holds those parts
and not this file, so a new line here refits nothing.
"""

# Subclasses of `learners.base.Learner`, whose arguments are the learner's parameters.
LEARNERS = {
    "ripper": "rrlearn.methods.learners.rules.ripper:Ripper",
    "slipper": "rrlearn.methods.learners.rules.slipper:Slipper",
    "c45": "rrlearn.methods.learners.trees.c45:C45",
    "xgboost": "rrlearn.methods.learners.libraries.xgboost:XGBoost",
    "random_forest": "rrlearn.methods.learners.libraries.random_forest:RandomForest",
    "extra_trees": "rrlearn.methods.learners.libraries.extra_trees:ExtraTrees",
    "logistic": "rrlearn.methods.learners.libraries.logistic:Logistic",
    "linear_svm": "rrlearn.methods.learners.libraries.linear_svm:LinearSVM",
    "majority": "rrlearn.methods.learners.libraries.majority:Majority",
    "knn": "rrlearn.methods.learners.knn:KNN",
    "svm": "rrlearn.methods.learners.kernels.svm:SVM",
    "rlsc": "rrlearn.methods.learners.kernels.rlsc:RLSC",
    "rfm": "rrlearn.methods.learners.rfm.learner:RFM",
}

# Instances of `multiclass.base.Binarization`.
BINARIZATIONS = {
    "native": "rrlearn.methods.multiclass.native:NATIVE",
    "one_vs_all": "rrlearn.methods.multiclass.one_vs_all:ONE_VS_ALL",
    "ordered": "rrlearn.methods.multiclass.ordered:ORDERED",
    "ordered_strict": "rrlearn.methods.multiclass.ordered:ORDERED_STRICT",
    "round_robin": "rrlearn.methods.multiclass.round_robin:ROUND_ROBIN",
    "double_round_robin": "rrlearn.methods.multiclass.round_robin:DOUBLE_ROUND_ROBIN",
    "complete_code": "rrlearn.methods.multiclass.output_codes:COMPLETE_CODE",
    "dense_code": "rrlearn.methods.multiclass.output_codes:DENSE_CODE",
    "sparse_code": "rrlearn.methods.multiclass.output_codes:SPARSE_CODE",
    "dichotomy": "rrlearn.methods.multiclass.dichotomies:DICHOTOMY",
    "dichotomies": "rrlearn.methods.multiclass.dichotomies:DICHOTOMIES",
}

# Instances of `ensembles.method.Ensemble`.
ENSEMBLES = {
    "none": "rrlearn.methods.ensembles.method:NO_ENSEMBLE",
    "bagging": "rrlearn.methods.ensembles.bagging:BAGGING",
    "boosting": "rrlearn.methods.ensembles.boosting:BOOSTING",
    "bagged_boosting": "rrlearn.methods.ensembles.bagged_boosting:BAGGED_BOOSTING",
}

# Instances of `multiclass.coded.Decoder`.
DECODERS = {
    "vote": "rrlearn.methods.multiclass.decoders.vote:VOTE",
    "vote_smaller": "rrlearn.methods.multiclass.decoders.tie_breaks:SMALLER",
    "vote_confidence": "rrlearn.methods.multiclass.decoders.tie_breaks:CONFIDENCE",
    "vote_head_to_head": "rrlearn.methods.multiclass.decoders.tie_breaks:HEAD_TO_HEAD",
    "sonneborn_berger": "rrlearn.methods.multiclass.decoders.tie_breaks:SONNEBORN_BERGER",
    "weighted_vote": "rrlearn.methods.multiclass.decoders.weighted:WEIGHTED",
    "accuracy_vote": "rrlearn.methods.multiclass.decoders.weighted:BY_ACCURACY",
    "threshold_vote": "rrlearn.methods.multiclass.decoders.weighted:ABOVE_THRESHOLD",
    "correcting": "rrlearn.methods.multiclass.decoders.weighted:CORRECTING",
    "dynamic": "rrlearn.methods.multiclass.decoders.dynamic:DYNAMIC",
    "price": "rrlearn.methods.multiclass.decoders.coupling:PRICE",
    "hastie_tibshirani": "rrlearn.methods.multiclass.decoders.coupling:HASTIE_TIBSHIRANI",
    "wu_lin_weng": "rrlearn.methods.multiclass.decoders.coupling:WU_LIN_WENG",
    "calibrated": "rrlearn.methods.multiclass.decoders.calibrated:CALIBRATED",
    "probabilities": "rrlearn.methods.multiclass.decoders.calibrated:PROBABILITIES",
    "dag": "rrlearn.methods.multiclass.decoders.tournaments:DAG",
    "knockout": "rrlearn.methods.multiclass.decoders.tournaments:KNOCKOUT",
    "swiss": "rrlearn.methods.multiclass.decoders.tournaments:SWISS",
    "qweighted": "rrlearn.methods.multiclass.decoders.tournaments:QWEIGHTED",
    "hamming": "rrlearn.methods.multiclass.decoders.distance:HAMMING",
    "loss": "rrlearn.methods.multiclass.decoders.distance:LOSS",
}

# Instances of `metrics.base.Metric`.
METRICS = {
    "error": "rrlearn.methods.metrics.labels:ERROR",
    "balanced_accuracy": "rrlearn.methods.metrics.labels:BALANCED_ACCURACY",
    "macro_f1": "rrlearn.methods.metrics.labels:MACRO_F1",
    "log_loss": "rrlearn.methods.metrics.probabilities:LOG_LOSS",
    "brier": "rrlearn.methods.metrics.probabilities:BRIER",
}
