"""The French paper's tables."""
