"""`compare` and `load_predictions`, for notebooks and scripts."""
