"""A user's own table: from a file as people save it to a typed data set."""
