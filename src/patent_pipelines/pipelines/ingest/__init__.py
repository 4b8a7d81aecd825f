"""Input files to a corpus."""
