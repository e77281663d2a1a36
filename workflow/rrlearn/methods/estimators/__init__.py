"""The learners, binarizations and ensembles as scikit-learn estimators."""
