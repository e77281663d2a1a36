"""A learner fits one model, for two classes or for all of them."""
