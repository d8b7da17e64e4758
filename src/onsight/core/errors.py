"""The errors that a user can cause. Each message names the place, the cause and the fix."""


class OnsightError(Exception):
    """A call or an input was refused. The command line prints the message and exits with 2."""


class PictureError(OnsightError):
    """A picture is missing, broken or too large."""


class PictureTooLargeError(PictureError):
    """A picture has more pixels than may be decoded."""
