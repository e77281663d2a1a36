"""A binarization splits a multi-class problem into binary ones."""
