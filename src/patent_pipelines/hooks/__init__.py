"""Kedro hooks: the reuse of stored results, and MLflow."""
