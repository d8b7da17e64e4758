"""A whole file through a translator."""
