"""From the predictions on one data set to its metrics and paired tests."""
