"""The decision tree learner of the C4.5 family."""
