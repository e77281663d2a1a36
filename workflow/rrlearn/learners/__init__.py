"""Learners, which prepare a training fold once and then fit many problems on its rows."""
