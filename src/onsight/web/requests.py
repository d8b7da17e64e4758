"""LibreTranslate's requests, which come as JSON, as a form or in the query."""

import base64
import binascii
import hmac
import html
import json
from typing import Annotated, Any, Literal, TypeVar

import regex
from fastapi import Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field, ValidationError
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from onsight.core.errors import OnsightError
from onsight.text.markup import TAG
from onsight.text.segments import MAX_TEXT_LENGTH
from onsight.web.guard import MAX_BODY_BYTES

MAX_TEXTS = 256
_BARE_SIGN = regex.compile(rf"(?:{TAG}|&#?\w+;|<!)(*SKIP)(*FAIL)|[&<]")
_LISTS = ("q", "image", "keep")
_Name = Annotated[str, Field(max_length=200)]
Form = TypeVar("Form", bound=BaseModel)


class Detection(BaseModel):
    q: str | list[str] = Field(description="A text, or a list of them.")
    api_key: str | None = Field(None, description="Or send it as `Authorization: Bearer`.")

    @property
    def texts(self) -> list[str]:
        texts = [self.q] if isinstance(self.q, str) else self.q
        if len(texts) > MAX_TEXTS or sum(map(len, texts)) > MAX_TEXT_LENGTH:
            limits = f"{MAX_TEXTS} texts and {MAX_TEXT_LENGTH:,} characters"
            raise HTTPException(413, f"A request may have at most {limits}.")
        # JSON can hold half a surrogate pair, which no reply could.
        return [text.encode(errors="replace").decode() for text in texts]


class Translation(Detection):
    source: _Name = Field("auto", description="A language code, or `auto`.")
    target: _Name = Field(description="A language code.")
    format: Literal["text", "html"] = Field("text", description="`text` or `html`.")
    alternatives: int = Field(0, ge=0, description="How many other translations to give.")
    image: str | bytes | list[str | bytes | None] | None = Field(
        None, description="An upload or base64: one for all the texts, or a list with one for each."
    )
    keep: _Name | Annotated[list[_Name], Field(max_length=20)] = Field(
        [], description="Names, such as a brand, that stay as they are."
    )

    def finished(self, text: str, source: str) -> str:
        """In HTML, escape a & or < that the model wrote, where the source had none of its own."""
        if self.format == "text" or _BARE_SIGN.search(source):
            return text
        return _BARE_SIGN.sub(lambda sign: html.escape(sign[0]), text)

    def pictures(self, count: int) -> list[bytes | None]:
        if not isinstance(self.image, list):
            return [_decoded(self.image)] * count
        if len(self.image) != count:
            raise OnsightError(f"There are {count} texts but {len(self.image)} images.")
        return list(map(_decoded, self.image))


async def read_fields(request: Request, api_key: str | None) -> dict[str, Any]:
    """Return the request's fields, if it has the key."""
    pairs: list[tuple[str, Any]] = list(request.query_params.multi_items())
    fields: dict[str, Any] = {}
    if "json" in request.headers.get("content-type", ""):
        try:
            fields = {**json.loads(await request.body() or "{}")}
        except (ValueError, TypeError, RecursionError):
            raise OnsightError("Invalid request: the body is not a JSON object.") from None
    else:
        async with request.form(max_part_size=MAX_BODY_BYTES, max_files=MAX_TEXTS) as form:
            for name, value in form.multi_items():
                pairs.append((name, await value.read() if isinstance(value, UploadFile) else value))
                pairs += [(f"{name}_name", value.filename)] if isinstance(value, UploadFile) else []
    for name in {name for name, _ in pairs} - fields.keys():
        values = [value for key, value in pairs if key == name]
        fields[name] = values if name in _LISTS and len(values) > 1 else values[-1]
    given = fields.get("api_key") or request.headers.get("authorization", "").removeprefix(
        "Bearer "
    )
    if api_key and not hmac.compare_digest(str(given).encode(errors="replace"), api_key.encode()):
        raise HTTPException(403, "Invalid API key")
    return {name: value for name, value in fields.items() if value is not None}


def checked(kind: type[Form], fields: dict[str, Any]) -> Form:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


def documented(kind: type[BaseModel]) -> dict[str, Any]:
    media = ("application/json", "application/x-www-form-urlencoded", "multipart/form-data")
    return {
        "requestBody": {"content": {each: {"schema": kind.model_json_schema()} for each in media}}
    }


def _decoded(image: str | bytes | None) -> bytes | None:
    """A string is only ever base64. It is never a path to read or a URL to fetch."""
    if not isinstance(image, str):
        return image or None
    data = image.partition(",")[2] if image.startswith("data:") else image
    try:
        return base64.b64decode("".join(data.split()), validate=True) or None
    except (binascii.Error, ValueError):
        raise OnsightError("image must be an upload or base64, not a path or a URL.") from None
