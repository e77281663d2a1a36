"""The built-in learners that scikit-learn and xgboost provide."""
