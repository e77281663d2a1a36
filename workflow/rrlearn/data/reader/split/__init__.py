"""A user's table is split by what the options name, or by what its rows show."""
