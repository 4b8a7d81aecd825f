"""Kedro pipelines. Their nodes only call the library."""
