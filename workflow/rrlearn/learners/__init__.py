"""Learners. `LEARNERS` maps each name to a factory that takes the learner's parameters."""

LEARNERS = {
    "ripper": "rrlearn.learners.rules.ripper:Ripper",
    "slipper": "rrlearn.learners.rules.slipper:Slipper",
    "c45": "rrlearn.learners.trees.c45:C45",
    "xgboost": "rrlearn.learners.borrowed:XGBoost",
    "random_forest": "rrlearn.learners.borrowed:RandomForest",
    "logistic": "rrlearn.learners.borrowed:Logistic",
    "linear_svm": "rrlearn.learners.borrowed:LinearSVM",
    "majority": "rrlearn.learners.borrowed:Majority",
    "svm": "rrlearn.learners.kernels.svm:SVM",
    "rlsc": "rrlearn.learners.kernels.rlsc:RLSC",
}
