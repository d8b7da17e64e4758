"""Parquet, with pictures named or held in a column."""

import io
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from onsight.core.errors import OnsightError
from onsight.formats.document import Columns, Document, Row, Translations
from onsight.formats.layout import Cell, TextColumns
from onsight.formats.objects import as_text


class Parquet(Document):
    def __init__(self, name: str, data: bytes, columns: Columns, max_bytes: int) -> None:
        self._name, self._data, self._max_bytes = name, data, max_bytes
        self._layout = TextColumns(self._open().schema_arrow.names, columns, name)
        self._layout.check_pictures()

    def rows(self) -> Iterator[Row]:
        for _, cells in self._groups():
            for number, cell in cells:
                yield from (
                    r._replace(place=f"row {number}") for r in self._layout.rows(number, cell)
                )

    def write(self, translations: Translations) -> Iterator[bytes]:
        file, sink = self._open(), io.BytesIO()
        schema = file.schema_arrow
        for name in self._layout.added:
            schema = schema.append(pa.field(name, pa.string()))
        first = (
            file.metadata.row_group(0).column(0).compression if file.num_row_groups else "SNAPPY"
        )
        with pq.ParquetWriter(
            sink, schema, compression=first.replace("UNCOMPRESSED", "NONE")
        ) as writer:
            for table, cells in self._groups():
                edits = [self._layout.edits(cell, translations) for _, cell in cells]
                arrays = [
                    *table.columns,
                    *(pa.nulls(len(table), pa.string()) for _ in self._layout.added),
                ]
                for column in set().union(*edits):
                    olds = zip(edits, arrays[column].to_pylist(), strict=True)
                    texts = [new[column][1] if column in new else old for new, old in olds]
                    arrays[column] = pa.array(texts, pa.string()).cast(schema.field(column).type)
                writer.write_table(pa.Table.from_arrays(arrays, schema=schema))
        yield sink.getvalue()

    def _open(self) -> Any:
        try:
            return pq.ParquetFile(pa.BufferReader(self._data))
        except (pa.ArrowException, OSError) as error:
            raise OnsightError(f"{self._name}: is not a whole Parquet file ({error}).") from None

    def _groups(self) -> Iterator[tuple[Any, list[tuple[int, Cell]]]]:
        file, done, room = self._open(), 0, self._max_bytes
        for group in range(file.num_row_groups):
            # One stored value can stand for every row's, so the size shows only as rows are read.
            stored, batches = max(file.metadata.row_group(group).total_byte_size, 1), []
            try:
                for batch in (
                    file.iter_batches(min(room // stored, 4096), [group]) if stored < room else ()
                ):
                    batches.append(batch)
                    if (room := room - batch.nbytes) < 0:
                        break
            except (pa.ArrowException, OSError) as error:
                raise OnsightError(f"{self._name}, row {done + 1}: is damaged ({error}).") from None
            table = pa.Table.from_batches(batches, file.schema_arrow)
            if room < 0 or len(table) < file.metadata.row_group(group).num_rows:
                raise OnsightError(
                    f"{self._name}: unpacks to over {self._max_bytes // 10**6:,} MB. Split it."
                )
            yield (
                table,
                [
                    (done + at + 1, self._reader(table, at, done + at + 1))
                    for at in range(len(table))
                ],
            )
            done += len(table)

    def _reader(self, table: Any, at: int, number: int) -> Cell:
        def cell(column: int) -> str | bytes:
            value = table.column(column)[at].as_py()
            if column == self._layout.image:
                # Hugging Face data sets hold a picture as its bytes, its path or both.
                value = (
                    value.get("bytes") or value.get("path") if isinstance(value, dict) else value
                )
                if isinstance(value, bytes):
                    return value
            if column in self._layout.strict:
                return as_text(table.column_names[column], value, f"{self._name}, row {number}")
            return "" if value is None else str(value)

        return cell
