"""A step is what a rule runs. It reads its files, calls the library, and writes its outputs."""
