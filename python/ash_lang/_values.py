"""Turns the values that the extension does not know into those that it does."""

import datetime
import numbers
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

LARGEST_SAFE_INTEGER = 2**53
MOST_DIMENSIONS = 32


def simplify(value: Any) -> object:
    """Return a built-in value or a plain float64 array, or raise a TypeError that says what the value is."""
    # Whoever has a value of these has imported them.
    pandas = sys.modules.get("pandas")
    decimal = sys.modules.get("decimal")
    if pandas is not None:
        if value is pandas.NA or value is pandas.NaT:
            return None
        if isinstance(value, pandas.DataFrame):
            return records_of(value)
        if isinstance(value, pandas.Series | pandas.Index | pandas.api.extensions.ExtensionArray):
            return column_of(pandas.Series(value))
    if isinstance(value, np.ndarray | np.generic):
        return simplify_array(np.asanyarray(value))
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) or (decimal is not None and isinstance(value, decimal.Decimal)):
        return float(value)
    if isinstance(value, datetime.date | datetime.time):
        return text_of_time(value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value.items())
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
        return list(value)
    if hasattr(value, "__array__"):
        return simplify_array(np.asarray(value))
    raise TypeError(f"of type {type(value).__name__}, which Ash has no value for")


def text_of_time(value: datetime.date | datetime.time) -> str:
    if not isinstance(value, datetime.datetime):
        return value.isoformat()
    return value.isoformat(" ").removesuffix(" 00:00:00")


def simplify_array(array: Any) -> object:
    kind = array.dtype.kind
    if array.dtype.names is not None:
        if array.ndim > 0:
            return list(array)
        return {name: array[name] for name in array.dtype.names}
    if kind not in "biufOUTM":
        raise TypeError(f"of type {array.dtype}, which Ash has no value for")
    if kind == "M":
        return texts_of_dates(array)
    if kind not in "iuf" or array.ndim > MOST_DIMENSIONS or (type(array) is not np.ndarray and has_mask(array)):
        return array.tolist()
    # One by one, each is either exact or refused with its place.
    if kind != "f" and array.itemsize > 4 and array.size > 0:
        if max(int(array.max()), -int(array.min())) > LARGEST_SAFE_INTEGER:
            return array.tolist()
    return np.asarray(array, np.float64) if array.ndim > 0 else float(array)


def has_mask(array: Any) -> bool:
    return isinstance(array, np.ma.MaskedArray)


def texts_of_dates(dates: Any) -> object:
    """ISO dates, with the time of day if any has one, to the finest unit that any needs."""
    missing = np.isnat(dates)
    exact = (unit for unit in ("D", "s", "ms", "us") if (missing | (dates.astype(f"M8[{unit}]") == dates)).all())
    unit: Any = next(exact, "ns")
    texts = np.datetime_as_string(dates, unit)
    if unit != "D":
        texts = np.char.replace(texts, "T", " ")
    return np.where(missing, np.array(None), texts).tolist()


def column_of(series: Any) -> Any:
    """A NumPy array or a list. Only a column of floats keeps its NaNs, and elsewhere what is missing is None."""
    if isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf":
        return series.to_numpy()
    if isinstance(series.dtype, np.dtype) and series.dtype.kind == "M":
        return texts_of_dates(series.to_numpy())
    items = series.astype(str) if isinstance(series.dtype, sys.modules["pandas"].PeriodDtype) else series
    return [None if missing else item for item, missing in zip(items.tolist(), series.isna().tolist(), strict=True)]


def records_of(frame: Any) -> list[dict[str, object]]:
    # An index is data unless it only numbers the rows, or repeats columns.
    index = frame.index
    is_data = index.names != [None] or (len(index) > 0 and index.dtype.kind not in "iu")
    if is_data and not all(name in frame.columns for name in index.names):
        frame = frame.reset_index(allow_duplicates=True)
    names = [str(name) for name in frame.columns]
    for name in names:
        if names.count(name) > 1:
            raise TypeError(f"a DataFrame with two columns named {name!r}")
    if not names:
        return [{} for _ in index]
    columns = [column_of(series) for _, series in frame.items()]
    lists = [column if isinstance(column, list) else column.tolist() for column in columns]
    return [dict(zip(names, row, strict=True)) for row in zip(*lists, strict=True)]
