"""What a table is refused for, or warned of."""
