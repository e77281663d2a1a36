"""Ensembles: bagging and boosting, around any learner and binarization."""
