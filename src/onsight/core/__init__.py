"""Shared types, errors, the cache and atomic writes."""
