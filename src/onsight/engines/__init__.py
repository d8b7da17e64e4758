"""Things that propose translations."""
