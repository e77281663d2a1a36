"""A table of numbers, a labelled data set, and the ways to split it into folds."""
