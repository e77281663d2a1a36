"""What a study asks for: its schema, its methods, its data sets and its budget."""
