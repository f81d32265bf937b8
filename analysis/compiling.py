"""numba's options, and where it keeps what it has compiled."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, cast

import numba

_OPTIONS = {"cache": True, "error_model": "numpy", "fastmath": {"contract"}}


def compiled[Function: Callable[..., Any]](function: Function, **more: bool) -> Function:
    with _cache_of_these_sources():
        return cast(Function, numba.njit(**_OPTIONS, **more, nogil=True)(function))


def inner[Function: Callable[..., Any]](function: Function, **more: bool) -> Function:
    """For what Python never calls: unpacking its arguments would take long to compile."""
    return compiled(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, **more)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """An inner function that allocates nothing, and so need not count references to arrays.

    Counting those of every array in a tuple, at every call, took 40% of a fit's time.
    """
    return inner(function, _nrt=False)


@cache
def c_function(function: Callable[..., int], signature: object) -> Any:
    with _cache_of_these_sources():
        return numba.cfunc(signature, **_OPTIONS)(function)


@contextmanager
def _cache_of_these_sources() -> Iterator[None]:
    """numba watches only a function's own file, and would go on calling another file's old code."""
    chosen = numba.config.CACHE_DIR
    folder = Path(chosen or Path(__file__).parent / "__pycache__")
    numba.config.CACHE_DIR = str(folder / _checksum())
    try:
        yield
    finally:
        numba.config.CACHE_DIR = chosen


@cache
def _checksum() -> str:
    here = Path(__file__)
    sources = (path.read_bytes() for path in sorted(here.parent.rglob("*.py")))
    users = [source for source in sources if b"analysis.compiling import" in source]
    return f"{zlib.crc32(b''.join(users)):08x}"
