"""Metrics: what a study can tune for and compare by."""
