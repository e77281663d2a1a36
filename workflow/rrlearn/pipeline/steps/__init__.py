"""What each rule runs: read its files, call the library, and write its outputs."""
