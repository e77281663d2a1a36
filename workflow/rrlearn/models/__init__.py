"""Saved models, and their file format."""
