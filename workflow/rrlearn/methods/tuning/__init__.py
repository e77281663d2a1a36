"""Tuning chooses a learner's parameters by a cross-validation within the training rows."""
