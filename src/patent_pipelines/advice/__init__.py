"""A classifier's answers as people use them: decided or referred, routed, and in their tables."""
