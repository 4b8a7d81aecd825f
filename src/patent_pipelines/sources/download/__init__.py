"""Fetch public sources into a folder of input files. `fetch.download` is the way in."""
