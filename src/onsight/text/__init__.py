"""Sentences, protected spans, markup and letter case."""
