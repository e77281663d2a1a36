"""Bagging and boosting, around any learner and binarization."""
