"""A corpus to an evaluated classifier."""
