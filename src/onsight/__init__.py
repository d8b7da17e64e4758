"""Translate text that belongs to a picture, and use the picture to get it right."""
