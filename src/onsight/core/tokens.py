"""The ids that every vocabulary trained here reserves."""

PADDING, UNKNOWN, START, END = range(4)
