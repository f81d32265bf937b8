"""A log density as a C function with its data, which the sampler calls without Python.

Through Python, chains wait for each other's turn at the interpreter, and a small model spends most
of its time there.
"""

import ctypes
import math
from collections.abc import Callable, Iterator
from typing import Any

import numba
import numpy as np

from trialtree.analysis.compiling import c_function, kernel
from trialtree.analysis.mpt.algebra import Floats

Pointer = Any
Entry = Callable[[int, Pointer, Pointer, Pointer, Pointer], int]
"""Takes the size, the position, where to put the gradient and the total, and the arguments."""

_CALL = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_uint64, *[ctypes.c_void_p] * 4)


class Density:
    """`arguments` may nest tuples of ints, floats and arrays. Any number of threads may call it."""

    def __init__(self, entry: Entry, arguments: tuple[Any, ...]) -> None:
        self._entry, self._arguments = entry, arguments
        floats, packed = numba.types.CPointer(numba.float64), numba.typeof(arguments)
        signature = numba.int64(numba.uint64, floats, floats, floats, numba.types.CPointer(packed))
        self.function = c_function(entry, signature)
        self.data = np.array(list(_words(arguments)), dtype=np.int64)
        self._call = _CALL(self.function.address)

    def __call__(self, position: Floats) -> tuple[float, Floats]:
        """The log density and its gradient."""
        position = np.ascontiguousarray(position, dtype=np.float64)
        gradient, total = np.empty(len(position)), np.full(1, math.nan)
        arrays = position, gradient, total, self.data
        self._call(len(position), *(array.ctypes.data for array in arrays))
        return float(total[0]), gradient

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        """A copy must not point to this one's arrays."""
        return Density, (self._entry, self._arguments)


@kernel
def status(total: float, gradient: Floats) -> int:
    """What an entry returns. The sampler counts a positive number as a divergence."""
    finite = math.isfinite(total)
    for index in range(len(gradient)):
        finite &= math.isfinite(gradient[index])
    return 0 if finite else 1


def _words(value: object) -> Iterator[int]:
    """As numba lays the value out in memory. Arrays have no owner, so no references are counted."""
    if isinstance(value, tuple):
        for item in value:
            yield from _words(item)
    elif isinstance(value, np.ndarray):
        yield from (0, 0, value.size, value.itemsize, value.ctypes.data)
        yield from (*value.shape, *value.strides)
    elif isinstance(value, float):
        yield int(np.float64(value).view(np.int64))
    elif type(value) is int:
        yield value
    else:
        raise TypeError(f"{value!r} does not fill a word of eight bytes.")
