"""Binarizations, which split many classes into binary problems, and their decoders."""
