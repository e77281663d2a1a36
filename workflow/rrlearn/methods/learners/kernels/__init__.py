"""The learners with an RBF kernel, which share one Gram matrix among their problems."""
