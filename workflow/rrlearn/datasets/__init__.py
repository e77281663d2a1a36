"""The built-in data sets: their catalog, their downloads and their parsers."""
