"""Open a picture the way a person would see it."""

import io
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from onsight.core.errors import PictureError, PictureTooLargeError
from onsight.vision.vector_cache import content_key

Picture = str | os.PathLike[str] | bytes | Image.Image | PictureError
"""An error stands for a picture that is already known to be out of reach."""

T = TypeVar("T")

MAX_PIXELS = 120_000_000
MAX_PICTURE_BYTES = 500_000_000
_KEY_SIZE = 224
# Two threads that both set the warning filters aside would put the wrong ones back.
_WARNINGS_LOCK = threading.Lock()
# Pillow knows more, but some of those run outside programs or are rarely audited.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "TIFF", "BMP")
PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".avif", ".tif", ".tiff", ".bmp")


@dataclass(frozen=True)
class Downloaded:
    url: str
    path: Path

    def __fspath__(self) -> str:
        return str(self.path)


def picture_name(picture: Picture) -> str:
    if isinstance(picture, Downloaded):
        return picture.url
    return os.fspath(picture) if isinstance(picture, str | os.PathLike) else "the picture"


def for_each_picture(
    function: Callable[[list[Picture]], Iterable[T]], pictures: Sequence[Picture | None]
) -> list[T | None]:
    """Apply a function of many pictures to the rows that have one."""
    given = [picture for picture in pictures if picture is not None]
    found = iter(function(given) if given else ())
    return [None if picture is None else next(found) for picture in pictures]


def load_content(picture: Picture) -> bytes | Image.Image:
    """Read a path; bytes and images are already loaded."""
    if isinstance(picture, bytes | Image.Image):
        return picture
    if isinstance(picture, PictureError):
        raise picture
    name = picture_name(picture)
    if "://" in os.fspath(picture):
        raise PictureError(f"{name}: is a URL; download the picture and give its path")
    try:
        path = Path(picture)
        if path.stat().st_size > MAX_PICTURE_BYTES:
            raise PictureError(f"{name}: is over {MAX_PICTURE_BYTES // 10**6} MB")
        if not path.is_file():
            raise PictureError(f"{name}: is not a file")
        return path.read_bytes()
    except FileNotFoundError:
        raise PictureError(f"{name}: there is no such picture") from None
    except (OSError, ValueError) as error:
        raise PictureError(f"{name}: {getattr(error, 'strerror', None) or error}") from None


def picture_key(content: bytes | Image.Image) -> bytes:
    """Identify a picture by its content, whatever its name."""
    if isinstance(content, Image.Image):
        content = open_picture(content, "the picture", _KEY_SIZE).tobytes()
    return content_key(content)


def open_picture(
    content: bytes | Image.Image, name: str, size: int, max_pixels: int = MAX_PIXELS
) -> Image.Image:
    """Return the picture upright, in RGB on white, and squashed to `size` pixels a side."""
    too_large = PictureTooLargeError(f"{name}: has over {max_pixels // 10**6} million pixels")
    try:
        with _WARNINGS_LOCK, warnings.catch_warnings(action="ignore"):
            image = content
            if isinstance(image, bytes):
                image = Image.open(io.BytesIO(image), formats=_FORMATS)
                if image.width * image.height > max_pixels:
                    raise too_large
                # A large JPEG decodes many times faster at a fraction of its size.
                image.draft("RGB", (2 * size, 2 * size))
            image = _in_eight_bits(image)
            mode = "RGBA" if image.has_transparency_data else "RGB"
            if image.mode != mode:
                image = image.convert(mode)
            small = image.resize((size, size), Image.Resampling.BILINEAR)
            # A TIFF keeps its rotation in tags that a resized copy does not inherit.
            small.info["exif"] = image.getexif().tobytes()
            ImageOps.exif_transpose(small, in_place=True)
    except PictureError:
        raise
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise PictureError(f"{name}: is not a picture in {', '.join(_FORMATS)} format") from None
    except Exception as error:  # Decoders raise nearly any type on damaged data.
        raise PictureError(f"{name}: is damaged ({error})") from None
    canvas = Image.new("RGB", small.size, "white")
    canvas.paste(small, mask=small if mode == "RGBA" else None)
    return canvas


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Scale deep grey pictures, which Pillow's own conversion would clip to white."""
    if image.mode[0] not in "IF":
        return image
    values = np.nan_to_num(np.asarray(image, dtype=np.float32), copy=False)
    peak = float(values.max())
    depths = (65535,) if ";16" in image.mode else (1, 255, 65535)
    white = next((depth for depth in depths if peak <= depth), peak)
    values *= 255 / white
    scaled = Image.fromarray(values.clip(0, 255, out=values).round(out=values).astype(np.uint8))
    scaled.info["exif"] = image.getexif().tobytes()
    return scaled
