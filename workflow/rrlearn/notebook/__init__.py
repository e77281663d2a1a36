"""`compare`: a table's study within this process, for notebooks and scripts."""
