"""Lexicons, and choosing the sense that the picture shows."""
