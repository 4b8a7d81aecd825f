"""A corpus to the CPC paper's tables."""
