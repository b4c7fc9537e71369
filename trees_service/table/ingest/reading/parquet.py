"""A Parquet file's columns, with their own types."""

from typing import Any

import pyarrow as arrow
import pyarrow.parquet as parquet

from trees_service.protocol.errors import InvalidTable
from trees_service.table.ingest.reading.table import check_names, check_size


def parquet_columns(data: bytes, name: str) -> dict[str, Any]:
    """Without the unnamed index that pandas stores, since a DataFrame's is not read either."""
    try:
        file = parquet.ParquetFile(arrow.py_buffer(data))
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        check_names(names)
        check_size(file.metadata.num_rows, len(names))
        table = file.read()
        table.validate(full=True)
    except (arrow.ArrowException, OSError, UnicodeError) as error:
        if isinstance(error, MemoryError):
            raise
        raise InvalidTable(f"{name} is a damaged Parquet file: {str(error)[:200]}") from None
    return {name: table[name] for name in names}
