"""LightXML (Jiang et al. 2021), as the French paper uses it. Only `options` is free of torch."""
