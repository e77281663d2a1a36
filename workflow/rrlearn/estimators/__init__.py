"""The scikit-learn face of the learners, binarizations and ensembles."""
