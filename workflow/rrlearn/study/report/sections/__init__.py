"""A study's sections. Each yields its blocks, or nothing if the study has no data for it."""
