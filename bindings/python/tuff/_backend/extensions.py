"""pandas' own types of array, as NumPy's with a note on how to get them back."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
from numpy.typing import NDArray


def _pairs(**members: Any) -> NDArray[Any]:
    dtype = np.dtype([(name, values.dtype) for name, values in members.items()])
    return np.rec.fromarrays(list(members.values()), dtype).view(dtype, np.ndarray)


def flattened(array: Any) -> tuple[NDArray[Any], dict[str, Any]]:
    """A TypeError if it would not come back."""
    dtype = array.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        note = {"categories": list(flattened(dtype.categories.array)), "ordered": dtype.ordered}
        return array.codes, note
    if isinstance(dtype, pd.IntervalDtype) and dtype.subtype.kind in "iuf":
        return _pairs(left=array.left, right=array.right), {"closed": array.closed}
    if isinstance(dtype, pd.DatetimeTZDtype):
        try:
            pd.DatetimeTZDtype(tz=str(dtype.tz))
        except (LookupError, ValueError):
            raise TypeError(f"its time zone {dtype.tz} has no name that pandas knows") from None
        return array.tz_convert(None).to_numpy(), {"zone": str(dtype.tz)}
    if isinstance(array, (pd.arrays.IntegerArray, pd.arrays.FloatingArray, pd.arrays.BooleanArray)):
        values = array.to_numpy(dtype.numpy_dtype, na_value=dtype.type(0))
        return _pairs(value=values, missing=array.isna()), {"nullable": dtype.name}
    if isinstance(dtype, pd.StringDtype):
        return array.to_numpy(object, na_value=np.nan), {}
    if isinstance(dtype, np.dtype) or isinstance(array, pd.arrays.NumpyExtensionArray):
        return array.to_numpy(), {}
    raise TypeError(f"tuff has no type for pandas' {dtype}: convert it with astype")


def meaning_of(note: dict[str, Any]) -> dict[str, Any]:
    """CF's attributes for the codes of categories. Steps that differ in them are not stacked."""
    if "categories" not in note or not len(labels := restored(*note["categories"])):
        return {}
    words = ["_".join(str(label).replace("\0", " ").split()) or "_" for label in labels]
    return {"flag_values": np.arange(len(words)), "flag_meanings": " ".join(words)}


def restored(values: NDArray[Any], note: dict[str, Any]) -> Any:
    if "categories" in note:
        return pd.Categorical.from_codes(values, restored(*note["categories"]), note["ordered"])
    if "closed" in note:
        return pd.arrays.IntervalArray.from_arrays(values["left"], values["right"], note["closed"])
    if "zone" in note:
        return pd.DatetimeIndex(values, tz="UTC").tz_convert(note["zone"])
    if "nullable" in note:
        array = pd.array(np.ascontiguousarray(values["value"]), note["nullable"])
        array[values["missing"]] = pd.NA
        return array
    return values
