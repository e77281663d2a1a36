"""From all data sets' scores to a study's findings."""
