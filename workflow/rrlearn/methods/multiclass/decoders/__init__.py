"""A decoder combines the outputs of binary models into a score for each class."""
