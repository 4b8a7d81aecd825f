"""Public sources to input files."""
