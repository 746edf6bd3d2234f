"""Time limits as people write them."""

import math
import re

from oops_search.errors import InputError

_UNITS = {"ms": 0.001, "": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


def seconds(time: float | str | None) -> float:
    """`90`, `"90s"`, `"10m"` or `"2h"` in seconds. None is no limit."""
    if time is None:
        return math.inf
    if isinstance(time, str):
        match = re.fullmatch(r"(\d+(?:\.\d*)?|\.\d+)\s*([a-z]*)", time.strip().lower())
        if not match or match[2] not in _UNITS:
            raise InputError(f"{time!r} is not a time limit; write one like 90s, 10m or 2h")
        time = float(match[1]) * _UNITS[match[2]]
    if not time > 0:
        raise InputError("a time limit must be above 0")
    return time
