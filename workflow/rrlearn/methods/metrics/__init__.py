"""The metrics that a study can tune for and compare by."""
