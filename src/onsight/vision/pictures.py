"""Open a picture the way a person would see it."""

import io
import os
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from onsight.core.errors import PictureError

Picture = str | os.PathLike[str] | bytes | Image.Image

MAX_PIXELS = 120_000_000
MAX_PICTURE_BYTES = 500_000_000
# Pillow knows more, but some of those run outside programs or are rarely audited.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "TIFF", "BMP")


def picture_name(picture: Picture) -> str:
    return os.fspath(picture) if isinstance(picture, str | os.PathLike) else "the picture"


def load_content(picture: Picture) -> bytes | Image.Image:
    """Read a path; bytes and images are already loaded."""
    if isinstance(picture, bytes | Image.Image):
        return picture
    name = picture_name(picture)
    if "://" in name:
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


def open_picture(content: bytes | Image.Image, name: str, size: int) -> Image.Image:
    """Return the picture upright, in RGB on white, and squashed to `size` pixels a side."""
    too_large = PictureError(f"{name}: has over {MAX_PIXELS // 10**6} million pixels")
    try:
        with warnings.catch_warnings(action="ignore"):
            image = content
            if isinstance(image, bytes):
                image = Image.open(io.BytesIO(image), formats=_FORMATS)
                if image.width * image.height > MAX_PIXELS:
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
