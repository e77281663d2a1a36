"""A table's run turns one table and a budget into a tested model, by way of a study."""
