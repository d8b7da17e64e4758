"""A file or a folder, as a caller may give it."""

from os import PathLike

StrPath = str | PathLike[str]
