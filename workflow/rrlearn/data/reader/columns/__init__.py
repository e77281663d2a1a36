"""These modules give each column of cells its type, its role and its features."""
