"""These modules turn the predictions on one data set into its metrics and paired tests."""
