"""Binarizations: the ways to split a multi-class problem into binary ones."""
