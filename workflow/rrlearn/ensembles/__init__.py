"""Bagging and boosting, each a function from a method to a method."""
