"""The page on a table's run, and its sections."""
