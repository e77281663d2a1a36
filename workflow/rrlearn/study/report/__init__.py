"""The report turns findings into sentences, tables and figures on one HTML page."""
