"""New documents → predictions, by a saved classifier."""
