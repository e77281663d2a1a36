"""A study compares methods across data sets, from its file to its report."""
