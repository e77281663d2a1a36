"""The reader turns a table, as people really save it, into a typed data set."""
