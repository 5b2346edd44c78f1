"""The text in which `tuff.save` describes an xarray object: JSON, with tags for what that lacks."""

from __future__ import annotations

import datetime
import json
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped]

MANIFEST = "__xarray__"
"""A variable and no attribute, since it must not outlast its step."""
VERSION = 1

_SEQUENCES = {"$tuple": tuple, "$set": set}
_TIMES: dict[str, Any] = {
    "$datetime": datetime.datetime,
    "$date": datetime.date,
    "$timestamp": pd.Timestamp,
}


def tagged(value: Any) -> Any:
    """value in JSON's types. A TypeError if it would not come back."""
    if isinstance(value, np.dtype):
        return {"$dtype": tagged("T" if value.kind == "T" else np.lib.format.dtype_to_descr(value))}
    if isinstance(value, (np.ndarray, np.generic)) and not np.ma.is_masked(value):
        array = np.asarray(value)
        cells = array.ravel().tolist() if array.dtype.hasobject else array.tobytes().hex()
        tag = "$array" if isinstance(value, np.ndarray) else "$scalar"
        return {tag: tagged([array.dtype, list(array.shape), cells])}
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    if isinstance(value, list):
        return [tagged(item) for item in value]
    if isinstance(value, dict):
        if all(type(key) is str and not key.startswith("$") for key in value):
            return {key: tagged(item) for key, item in value.items()}
        return {"$dict": [tagged([key, item]) for key, item in value.items()]}
    if isinstance(value, bytes):
        return {"$bytes": value.hex()}
    if isinstance(value, complex):
        return {"$complex": [value.real, value.imag]}
    for tag, kind in _SEQUENCES.items():
        if isinstance(value, kind):
            return {tag: tagged(list(value))}
    for tag, kind in _TIMES.items():
        if type(value) is kind:
            return {tag: value.isoformat()}
    raise TypeError(f"tuff cannot store a {type(value).__name__}")


def _array(dtype: np.dtype[Any], shape: list[int], cells: Any) -> Any:
    if dtype.hasobject:
        return (
            np.fromiter(cells, object if dtype.kind == "T" else dtype).astype(dtype).reshape(shape)
        )
    if not cells:
        return np.zeros(shape, dtype)
    return np.frombuffer(bytearray.fromhex(cells), dtype).reshape(shape)


_READERS: dict[str, Any] = {
    **_SEQUENCES,
    **{tag: kind.fromisoformat for tag, kind in _TIMES.items()},
    "$timestamp": pd.Timestamp,  # its fromisoformat drops nanoseconds
    "$dict": dict,
    "$bytes": bytes.fromhex,
    "$complex": lambda parts: complex(*parts),
    "$dtype": np.lib.format.descr_to_dtype,
    "$array": lambda parts: _array(*parts),
    "$scalar": lambda parts: _array(*parts)[()],
}


def _untagged(found: dict[str, Any]) -> Any:
    tag = next(iter(found), "")
    return _READERS[tag](found[tag]) if tag in _READERS else found


def dumps(manifest: dict[str, Any]) -> str:
    return json.dumps(tagged({"version": VERSION, **manifest}), separators=(",", ":"))


def loads(text: str) -> dict[str, Any] | None:
    """None if it is of a later version."""
    manifest: dict[str, Any] = json.loads(text, object_hook=_untagged)
    return manifest if manifest["version"] == VERSION else None
