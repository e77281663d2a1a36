"""Fit a method on each fold, and keep what it predicts."""
