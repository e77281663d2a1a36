"""The sections of a report on one table."""
