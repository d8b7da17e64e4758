"""The page's two calls for a table: open it, and write it again. The server keeps nothing."""

import base64
from pathlib import PurePath
from typing import Any

import anyio
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, Json
from starlette.exceptions import HTTPException

from onsight.core.errors import OnsightError
from onsight.core.languages import language_code
from onsight.formats.detect import format_of_name, open_document
from onsight.formats.document import Columns, Document, Row
from onsight.formats.textfile import encoded
from onsight.web.requests import checked, documented, read_fields

MAX_ROWS = 5000
MAX_UNPACKED_BYTES = 100_000_000


class Table(BaseModel):
    file: bytes = Field(description="An upload in any format that `onsight translate` reads.")
    file_name: str = Field("table", description="By default the upload's own.")
    target: str = Field(description="A language code.")
    text_column: str = ""
    image_column: str = ""
    replace: bool = Field(False, description="Put the translations in place of the texts.")


class Reviewed(Table):
    translations: Json[list[str]] = Field(description="A JSON list, with one for each row.")


def review_routes(api_key: str | None) -> APIRouter:
    routes, readers = APIRouter(prefix="/table"), anyio.CapacityLimiter(1)

    @routes.post("/rows", openapi_extra=documented(Table))
    async def rows(request: Request) -> list[dict[str, Any]]:
        """List the texts of a file, each with the name or the bytes of its picture."""
        table = checked(Table, await read_fields(request, api_key))
        _, found = await anyio.to_thread.run_sync(_open, table, limiter=readers)
        return [_shown(row) for row in found if _is_for(row, table.target)]

    @routes.post("/file", openapi_extra=documented(Reviewed))
    async def file(request: Request) -> Response:
        """Reply with the same file, with the given translations in it."""
        table = checked(Reviewed, await read_fields(request, api_key))
        content = await anyio.to_thread.run_sync(_write, table, limiter=readers)
        return Response(content, media_type="application/octet-stream")

    return routes


def _open(table: Table) -> tuple[Document, list[Row]]:
    name, texts = PurePath(table.file_name).name, (table.text_column,) if table.text_column else ()
    targets = (language_code(table.target),)
    columns = Columns(texts, table.image_column or None, targets, replace=table.replace)
    _, document = open_document(
        name, table.file, columns, format_of_name(PurePath(name)), max_bytes=MAX_UNPACKED_BYTES
    )
    found = []
    for row in document.rows():
        found.append(row)
        if len(found) > MAX_ROWS:
            raise HTTPException(
                413, f"{name}: has over {MAX_ROWS:,} texts. Use `onsight translate`."
            )
    return document, found


def _write(table: Reviewed) -> bytes:
    document, found = _open(table)
    is_wanted = [_is_for(row, table.target) for row in found]
    if sum(is_wanted) != len(table.translations):
        raise OnsightError(
            f"There are {sum(is_wanted)} texts but {len(table.translations)} translations."
        )
    given = iter(table.translations)
    texts = ([next(given) if wanted else ""] for wanted in is_wanted)
    return b"".join(encoded(document.write(texts), document.encoding))


def _is_for(row: Row, target: str) -> bool:
    return row.target is None or language_code(row.target) == language_code(target)


def _shown(row: Row) -> dict[str, Any]:
    text = row.text.encode(errors="replace").decode()
    is_held = isinstance(row.image, bytes)
    picture = base64.b64encode(row.image).decode() if isinstance(row.image, bytes) else row.image
    place = f"{row.where}, {row.column}" if row.column else row.where
    return {
        "place": place,
        "text": text,
        "keep": row.keep,
        "imageData" if is_held else "image": picture,
    }
