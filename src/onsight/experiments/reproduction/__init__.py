"""The two papers' tables, on Multi30k."""
