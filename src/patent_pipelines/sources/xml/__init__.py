"""One streaming engine for XML, and a map of each office's layout."""
