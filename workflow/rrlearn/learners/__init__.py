"""Learners: the algorithms that fit one model, binary or for all classes."""
