"""What needs pyarrow, which is imported only then."""

import sys
from typing import Any


def read_parquet(content: bytes) -> object:
    """An Arrow C stream of the file's rows. The engine calls this."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    # Arrow's threads would let go of `content` late, which aborts a Python that is exiting.
    table = pq.ParquetFile(pa.BufferReader(content), pre_buffer=False).read(use_threads=False)
    return table.__arrow_c_stream__()


def stream_of(data: Any) -> object | None:
    """An Arrow C stream of a data frame or a table, or None if `data` is neither."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame | pandas.Series):
        import pyarrow as pa

        data = pandas.DataFrame(data)
        # An index counts as columns only if it has names.
        data = pa.Table.from_pandas(data, preserve_index=any(data.index.names))
    return data.__arrow_c_stream__() if hasattr(data, "__arrow_c_stream__") else None
