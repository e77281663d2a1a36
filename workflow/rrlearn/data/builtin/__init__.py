"""The built-in data sets, with their catalog, their downloads and their parsers."""
