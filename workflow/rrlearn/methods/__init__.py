"""The methods that a study compares. Each is a learner, a binarization and an ensemble."""
