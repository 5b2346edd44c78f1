"""The bytes and times that a writer's ranks record with each step."""

from __future__ import annotations

from ctypes import c_uint64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import Counters, lib
from ._pin import Pin


def read_counters(pin: Pin) -> dict[str, NDArray[Any]]:
    ranks = c_uint64()
    pin.call(lib.tuff_read_counters, pin.step, None, 0, ranks)
    records = (Counters * max(ranks.value, 1))(Counters())
    pin.call(lib.tuff_read_counters, pin.step, records, len(records), ranks)
    table = np.frombuffer(
        bytes(records), [("struct_size", c_uint64), *Counters._fields_], ranks.value
    )
    return {name: table[name].copy() for name, _ in Counters._fields_}
