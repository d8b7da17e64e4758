"""The `alt` and `title` of a page's pictures. The rest of the page comes back byte for byte."""

import base64
import binascii
import html
import re
from collections.abc import Iterator
from contextlib import suppress
from html.parser import HTMLParser
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

from onsight.core.errors import OnsightError
from onsight.formats.document import Columns, Document, Row, Translations
from onsight.formats.textfile import TextFile

_ATTRIBUTE = re.compile(r"""([^\s/>=]+)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]*))?""")
_VOID = "area base br col embed hr img input link meta source track wbr"
_BLOCKS = (
    "address article aside blockquote details div dl fieldset figure footer form "
    "h1 h2 h3 h4 h5 h6 header hr main nav ol p pre section table ul li dt dd"
)
# Elements whose end tag may be left out, and the start tags that end them.
_ENDED_BY = {
    "p": _BLOCKS.split(),
    "li": ["li"],
    **{name: ["dt", "dd"] for name in ("dt", "dd")},
    **{name: ["td", "th", "tr"] for name in ("td", "th")},
    "tr": ["tr"],
}
_MAX_DEPTH = 512


class _Found(NamedTuple):
    row: Row
    start: int
    end: int
    """Of the attribute's value, with its quotes."""


class WebPage(Document):
    def __init__(self, file: TextFile, columns: Columns) -> None:
        columns.check_one_target(file.name)
        columns.check_no_translations(file.name)
        self._text = "".join(file.lines())
        if not self._text.strip():
            raise OnsightError(f"{file.name}: is empty.")
        # A page that does not say that it is Unicode gets character references.
        is_undeclared = file.data.isascii() and not re.search(rb"(?i)charset\W+utf-?8", file.data)
        self._page_encoding = (
            "ascii" if is_undeclared and file.encoding == "utf-8" else file.encoding
        )
        self._found = _Finder(self._text, columns.use_images).found

    def rows(self) -> Iterator[Row]:
        return (each.row for each in self._found)

    def write(self, translations: Translations) -> Iterator[bytes]:
        parts, done = [], 0
        for row, start, end in self._found:
            (text,) = next(translations)
            if text != row.text:
                quote = "'" if self._text[start] == "'" else '"'
                value = html.escape(text, quote=False).replace(quote, html.escape(quote))
                parts += [self._text[done:start], quote, value, quote]
                done = end
        yield "".join([*parts, self._text[done:]]).encode(self._page_encoding, "xmlcharrefreplace")


class _Finder(HTMLParser):
    CDATA_CONTENT_ELEMENTS = ("script", "style", "textarea", "title")  # type: ignore[misc,unused-ignore]

    def __init__(self, text: str, use_images: bool) -> None:
        super().__init__()
        self.found: list[_Found] = []
        self._line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._open: list[tuple[str, bool]] = []
        self._base, self._use_images = "", use_images
        self.feed(text)
        self.close()

    def parse_marked_section(self, i: int, report: int = 1) -> int:
        # Browsers read "<![" as a comment, where the parser would fail on an unknown keyword.
        return self.parse_bogus_comment(i)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in reversed(attrs)}
        while self._open and tag in _ENDED_BY.get(self._open[-1][0], ()):
            self._open.pop()
        inherited = self._open[-1][1] if self._open else True
        asked = {"no": False, "yes": True, "": True}.get(
            values.get("translate", "?").strip().lower()
        )
        translates = inherited if asked is None else asked
        translates &= "notranslate" not in values.get("class", "").split()
        if tag == "base":
            self._base = self._base or values.get("href", "")
        if translates and (
            tag == "img" or (tag, values.get("type", "").lower()) == ("input", "image")
        ):
            self._note(values)
        if tag not in _VOID.split() and len(self._open) < _MAX_DEPTH:
            self._open.append((tag, translates))

    def handle_endtag(self, tag: str) -> None:
        depths = [depth for depth, (name, _) in enumerate(self._open) if name == tag]
        if depths:
            del self._open[depths[-1] :]

    def _note(self, values: dict[str, str]) -> None:
        line, column = self.getpos()
        start, wanted = self._line_starts[line - 1] + column, {"alt", "title"}
        image = self._picture(values) if self._use_images else ""
        for match in _ATTRIBUTE.finditer(self.get_starttag_text() or ""):
            if (name := match[1].lower()) in wanted:
                wanted.remove(name)
                if match[2] and values.get(name, "").strip():
                    row = Row(line, values[name], image, name)
                    self.found.append(_Found(row, start + match.start(2), start + match.end(2)))

    def _picture(self, values: dict[str, str]) -> str | bytes:
        # A lazily loaded picture has a stand-in as its src.
        first_of_set = next(iter(values.get("srcset", "").split()), "").rstrip(",")
        address = (values.get("data-src") or values.get("src") or first_of_set).strip()
        with suppress(binascii.Error, ValueError):
            if address.lower().startswith("data:"):
                return base64.b64decode(unquote(address.partition(",")[2]))
            parts = urlsplit(address and urljoin(self._base, address), "https")
            return parts.geturl() if parts.netloc else unquote(parts.path).lstrip("/")
        return address[:200]
