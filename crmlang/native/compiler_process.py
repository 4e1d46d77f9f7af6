"""Starts the compiler's process when a kernel is first missed, and talks to it."""

import atexit
import os
import pickle
import subprocess
import sys
from functools import cache
from typing import Any

import numpy as np

from crmlang.diagnostics import error, remarks

_START = "import sys; sys.path[:] = sys.argv[1:]; import crmlang.native.compiler as c; c.serve()"


def compile_kernel(
    home: str, name: str, args: tuple[Any, ...], symbol: str, vectorise: bool
) -> bytes:
    process = _process(os.getpid())
    assert process.stdin
    assert process.stdout
    try:
        pickle.dump((home, name, _emptied(args), symbol, vectorise), process.stdin)
        process.stdin.flush()
        answer: bytes | str = pickle.load(process.stdout)
    except BaseException as problem:  # such as Ctrl-C: a late answer must not serve a later request
        _stop(process)
        _process.cache_clear()
        if isinstance(problem, EOFError | BrokenPipeError):
            raise error("system", "the process that compiles kernels has died") from None
        raise
    if isinstance(answer, str):
        raise RuntimeError(f"kernel {name} does not compile:\n{answer}")
    return answer


@cache
def _process(_owner: int) -> subprocess.Popen[bytes]:
    """It ends with its input, so with its owner. A forked process gets one of its own."""
    # At warning level, so that Python users hear of the wait too.
    remarks.warning(
        "compiling kernels for this machine; this takes some seconds, once", extra={"note": True}
    )
    process = subprocess.Popen(
        [sys.executable, "-c", _START, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={**os.environ, "NUMBA_OPT": "0"},
    )
    atexit.register(_stop, process)
    return process


def _stop(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.kill()


def _emptied(value: Any) -> Any:
    """The same types, with no data."""
    if isinstance(value, np.ndarray):
        return np.empty((0,) * value.ndim, value.dtype)
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_emptied, value))
    return value
