"""Pictures as cameras and editors save them, and SigLIP against `transformers`' own pipeline."""

import io
import struct
import zlib

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from onsight import PictureError
from onsight.vision import siglip
from onsight.vision.embedder import SIGLIP, Embedder
from onsight.vision.pictures import open_picture


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def difference(content, expected):
    opened = np.asarray(open_picture(content, "x", 64), dtype=float)
    small = expected.convert("RGB").resize((64, 64), Image.Resampling.BILINEAR)
    return np.abs(opened - np.asarray(small)).mean()


@pytest.fixture
def drawing(sport):
    return Image.open(sport).convert("RGB").resize((300, 200))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF", "AVIF", "TIFF", "BMP"])
def test_each_format_opens(drawing, kind):
    assert difference(saved(drawing, kind), drawing) < 3


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
def test_exif_rotation_is_undone(drawing, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert difference(saved(drawing.rotate(90, expand=True), kind, exif=exif), drawing) < 3


def test_cmyk_grey_and_sixteen_bits(drawing):
    grey = drawing.convert("L")
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)
    assert difference(saved(drawing.convert("CMYK"), "JPEG"), drawing) < 3
    for content in (saved(grey, "PNG"), saved(deep, "PNG"), saved(deep, "TIFF")):
        assert difference(content, grey) < 1


@pytest.mark.parametrize(("mode", "kind"), [("RGBA", "PNG"), ("LA", "PNG"), ("RGBA", "GIF")])
def test_transparency_is_white(mode, kind):
    assert difference(saved(Image.new(mode, (9, 9)), kind), Image.new("L", (9, 9), 255)) == 0


def test_broken_and_oversized_pictures_name_the_cause(drawing):
    png = saved(drawing, "PNG")
    header = b"IHDR" + struct.pack(">II", 12_000, 11_000) + png[24:29]
    huge = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    for content, cause in ((b"", "not a picture"), (png[:900], "damaged"), (huge, "120 million")):
        with pytest.raises(PictureError, match=f"x.png: .*{cause}"):
            open_picture(content, "x.png", 64)


def test_vectors_equal_the_reference_and_are_cached_by_content(sport, tmp_path, monkeypatch):
    monkeypatch.setenv("ONSIGHT_CACHE", str(tmp_path))
    (picture,) = Embedder("cpu").embed_pictures([sport])
    text = Embedder("cpu").embed_texts(["Ein Schläger"])["Ein Schläger"]

    pixels = transformers.SiglipImageProcessorPil.from_pretrained(SIGLIP.name)(
        Image.open(sport), return_tensors="pt"
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(SIGLIP.name)
    ids = tokenizer(["ein schläger"], padding="max_length", max_length=64, return_tensors="pt")
    with torch.inference_mode():
        expected = transformers.AutoModel.from_pretrained(SIGLIP.name)(ids["input_ids"], **pixels)
    assert picture @ expected.image_embeds[0].numpy() > 0.998
    assert text @ expected.text_embeds[0].numpy() > 0.998

    monkeypatch.delattr(siglip.Siglip, "encode_pictures")
    monkeypatch.delattr(siglip.Siglip, "encode_texts")
    assert (Embedder("cpu").embed_pictures([sport.read_bytes()])[0] == picture).all()
    assert (Embedder("cpu").embed_texts(["ein schläger"])["ein schläger"] == text).all()
