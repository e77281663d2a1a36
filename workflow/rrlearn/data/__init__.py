"""The data: a table, a labelled data set and its folds, from the catalog or from a user's file."""
