"""The sections of a report that compares methods across data sets."""
