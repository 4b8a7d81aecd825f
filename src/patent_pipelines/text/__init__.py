"""From patent text to features."""
