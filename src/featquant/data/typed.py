"""Tables whose columns have types: data frames, Parquet and JSON."""

import io
import json
import math
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, parquet
from pyarrow import json as arrow_json

from featquant.data.unpacking import check_size
from featquant.support.text import number_as_text

OPENS_AS_JSON = re.compile(rb'\s*\[?\s*\{\s*["\'}]')


def as_text(value: Any) -> str:
    # A sheet has little else, and the tests below are slow.
    if type(value) is str:
        return value
    if type(value) is float and not math.isnan(value):
        return number_as_text(value)
    if isinstance(value, list | tuple | set | np.ndarray | dict):
        plain = value if isinstance(value, dict) else list(value)
        return json.dumps(plain, default=lambda each: each.item() if isinstance(each, np.generic) else str(each))
    if isinstance(value, bool | np.bool_):
        return str(int(value))
    if pd.isna(value):
        return ""
    return number_as_text(value) if isinstance(value, float | np.floating) else str(value)


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def coded(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """A column's distinct values as stripped text, and each row's place among them. A gap is empty text."""
    values = column.array.__arrow_array__()
    if pa.types.is_nested(values.type) or pa.types.is_null(values.type):
        values = pa.chunked_array([[as_text(each) for each in values.to_pylist()]], pa.string())
    encoded = compute.dictionary_encode(values, null_encoding="encode").combine_chunks()
    distinct = encoded.dictionary
    if not (values.type in (pa.string(), pa.large_string()) or pa.types.is_integer(values.type)):
        # A float32 is spelt with the digits that it has, not with those of the nearest double.
        plain = distinct.to_numpy(zero_copy_only=False) if values.type == pa.float32() else distinct.to_pylist()
        distinct = pa.array(list(map(as_text, plain)), pa.string())
    texts = compute.utf8_trim_whitespace(distinct.cast(pa.large_string())).fill_null("").dictionary_encode()
    return texts.indices.to_numpy()[encoded.indices.to_numpy()], texts.dictionary.to_pandas().astype(object)


def texts_of(column: pd.Series) -> pd.Series:
    codes, distinct = coded(column)
    return pd.Series(distinct.to_numpy()[codes], column.index, object, column.name)


def _column(values: Any) -> pa.Array:
    """Values of several types become text."""
    with suppress(pa.ArrowException, OverflowError, TypeError):
        return pa.array(values, from_pandas=True)
    return pa.array(list(map(as_text, values)), pa.string())


def _flat(table: pa.Table) -> pa.Table:
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    kinds = [kind.value_type if pa.types.is_dictionary(kind) else kind for kind in table.schema.types]
    kinds = [pa.large_string() if kind == pa.string_view() else kind for kind in kinds]
    return pa.table([column.cast(kind) for column, kind in zip(table.columns, kinds, strict=True)], table.column_names)


def of_rows(rows: Collection[list[str]], width: int) -> pa.Table:
    """Rows of text, cut or padded to that width."""
    columns = [[row[at] if at < len(row) else "" for row in rows] for at in range(width)]
    return pa.table([pa.array(each, pa.string()) for each in columns], list(map(str, range(width))))


def of_frame(frame: Any) -> pa.Table:
    """Of pandas, or of any library that speaks Arrow."""
    if not isinstance(frame, pd.DataFrame):
        return _flat(pa.table(frame))
    if any(frame.index.names):
        frame = frame.reset_index(drop=set(frame.index.names) <= set(frame.columns))
    return _flat(pa.table([_column(column) for _, column in frame.items()], list(map(str, frame.columns))))


def of_parquet(path: Path) -> pa.Table:
    with parquet.ParquetFile(path) as file:
        groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
        size = sum(max(chunk.total_uncompressed_size, 8 * chunk.num_values) for chunk in chunks)
        check_size(path, path.stat().st_size, size)
        table = file.read()
    # pandas keeps an index that counts up in its notes alone.
    for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"] and index["name"] not in table.column_names:
            table = table.add_column(0, index["name"], pa.array(range(index["start"], index["stop"], index["step"])))
    return _flat(table)


def of_json(content: bytes) -> pa.Table:
    """One object a line, or one document."""
    if re.match(rb"\s*\{.*\}\s*\n\s*\{", content):
        # Arrow is many times faster, but refuses a key whose values have several types.
        with suppress(pa.ArrowInvalid):
            return _flat(arrow_json.read_json(io.BytesIO(content), arrow_json.ReadOptions(block_size=2**24)))
        # As one list, an error still has its line.
        content = b"[" + re.sub(rb"\}(?=\s*\n\s*\{)", b"},", content) + b"]"
    records = json.loads(content)
    if isinstance(records, dict):
        lists = [each for each in records.values() if isinstance(each, list) and each and isinstance(each[0], dict)]
        records = lists[0] if len(lists) == 1 else pd.DataFrame(records, dtype=object).to_dict("records")
    rows = [_flat_record(record) for record in records]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return _flat(pa.table([_column([row.get(name) for row in rows]) for name in names], names))


def _flat_record(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in dict(record).items():
        flat |= _flat_record(value, f"{prefix}{name}.") if isinstance(value, dict) else {f"{prefix}{name}": value}
    return flat
