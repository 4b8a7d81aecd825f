"""The catalog's dataset types."""
