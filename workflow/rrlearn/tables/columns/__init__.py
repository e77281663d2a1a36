"""From a column's cells to its type, its role and its features."""
