"""Decoders: the ways to combine the outputs of binary models into a score for each class."""
