"""Decoders, which turn the outputs of binary models into support for each class."""
