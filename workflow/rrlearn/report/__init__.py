"""From tables to sentences, figures and one HTML page."""
