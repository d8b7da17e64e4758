"""Measurements of whole systems."""
