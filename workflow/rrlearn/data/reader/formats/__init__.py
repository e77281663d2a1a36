"""The file formats, each of which is read into cells."""
