"""Draw the example pictures: python examples/draw.py"""

from pathlib import Path

from PIL import Image, ImageDraw

SIZE = 1200  # Drawn large and then shrunk, for smooth edges.


def flying_bat() -> Image.Image:
    image = Image.new("RGB", (SIZE, SIZE), "#27365e")
    draw = ImageDraw.Draw(image)
    draw.ellipse((180, 150, 1020, 990), fill="#f6eec7")
    for side in (-1, 1):

        def at(x: int, y: int, side: int = side) -> tuple[int, int]:
            return 600 + side * x, y

        wing = [(50, 520), (200, 380), (380, 340), (560, 560), (450, 540), (390, 660), (290, 600)]
        draw.polygon(
            [at(*point) for point in [*wing, (210, 720), (130, 650), (50, 720)]], "#1b1420"
        )
        draw.polygon([at(15, 430), at(80, 320), at(80, 470)], "#1b1420")
    draw.ellipse((520, 490, 680, 790), fill="#1b1420")
    draw.ellipse((520, 405, 680, 555), fill="#1b1420")
    for x in (570, 630):
        draw.ellipse((x - 12, 460, x + 12, 484), fill="#ffd54a")
    return image


def baseball_bat() -> Image.Image:
    bat = Image.new("RGBA", (SIZE, SIZE))
    draw = ImageDraw.Draw(bat)
    outline = [(90, 578), (420, 574), (780, 530), (1090, 528)]
    draw.polygon([*outline, *((x, SIZE - y) for x, y in reversed(outline))], "#d39a55")
    draw.ellipse((1040, 528, 1140, 672), fill="#d39a55")
    draw.rectangle((90, 574, 360, 626), fill="#33291f")
    draw.rounded_rectangle((60, 552, 100, 648), 18, fill="#b57c3a")
    bat = bat.rotate(40, Image.Resampling.BICUBIC)
    image = Image.new("RGB", (SIZE, SIZE), "#5da552")
    image.paste(bat, mask=bat)
    draw = ImageDraw.Draw(image)
    draw.ellipse((740, 740, 980, 980), fill="white")
    draw.arc((620, 755, 825, 965), -52, 52, fill="#d22f2f", width=9)
    draw.arc((895, 755, 1100, 965), 128, 232, fill="#d22f2f", width=9)
    return image


if __name__ == "__main__":
    for name, picture in {"night.png": flying_bat(), "sport.png": baseball_bat()}.items():
        small = picture.resize((300, 300), Image.Resampling.LANCZOS)
        small.save(Path(__file__).with_name(name), optimize=True)
