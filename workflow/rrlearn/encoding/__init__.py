"""Numbers for the learners, from categories and text."""
