"""A table's run: from one table and a budget to a tested model."""
