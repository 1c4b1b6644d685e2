"""Writes the files beside it, with pyarrow."""
from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.feather as feather
import pyarrow.parquet as pq

columns = {}


def add(first, last, *names, **types):
    for name, kind in {**{name: getattr(pa, name)() for name in names}, **types}.items():
        columns[name] = pa.array([first, None, last]).cast(kind)


add(-128, 127, "int8", "int16", "int32", "int64")
add(0, 255, "uint8", "uint16")
add(0, 2**32 - 1, "uint32", "uint64")
add(-1.5, 0.25, "float16", "float32", "float64")
add(Decimal("-1.10"), Decimal("0.07"), decimal128=pa.decimal128(5, 2), decimal256=pa.decimal256(40, 3))
add(None, None, "null")
add(True, False, bool=pa.bool_())
add("007", "é", "string", "large_string")
add(date(1969, 12, 31), date(2024, 2, 29), "date32", "date64")
add(datetime(2024, 2, 29), datetime(2024, 2, 29, 13, 5, 0, 250000), timestamp=pa.timestamp("us"))
columns["factor"] = pa.DictionaryArray.from_arrays(pa.array([2, None, 0], pa.int8()), ["pre", "mid", "post"])

table = pa.table(columns)
pq.write_table(table, "types.parquet")
pq.write_table(table, "types-v2.parquet", compression="zstd", data_page_version="2.0", row_group_size=2,
               store_decimal_as_integer=True, use_deprecated_int96_timestamps=True)
feather.write_feather(table, "types.feather")
table = table.append_column("codes", pa.DictionaryArray.from_arrays([1, None, 0], [20, 10]))
with pa.ipc.new_stream("types.arrows", table.schema) as stream:
    stream.write_table(table, max_chunksize=2)

pq.write_table(pa.table({"x": [[1, 2]]}), "list.parquet")
feather.write_feather(pa.table({"x": [[1, 2]]}), "list.feather")
pq.write_table(pa.table({"x": [2**53 + 1]}), "long.parquet")
