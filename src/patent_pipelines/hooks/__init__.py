"""Kedro hooks: the reuse of stored results, the machine's capacity, and MLflow."""
