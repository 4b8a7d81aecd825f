"""Figures, reports and studies."""
