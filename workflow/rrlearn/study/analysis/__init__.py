"""The analysis turns the scores of all data sets into a study's findings."""
