"""A model that was trained here, as an engine."""
