"""Starts a compiler's process when a kernel is missed and none is idle, and talks to it."""

import atexit
import os
import pickle
import subprocess
import sys
from typing import Any

import numpy as np

from crmlang.diagnostics import error, remarks

_START = "import sys; sys.path[:] = sys.argv[1:]; import crmlang.native.compiler as c; c.serve()"
_idle_by_owner: dict[int, list[subprocess.Popen[bytes]]] = {}


def compile_kernel(
    home: str, name: str, args: tuple[Any, ...], symbol: str, vectorise: bool
) -> bytes:
    idle = _idle()
    try:
        process = idle.pop()
    except IndexError:
        process = _start()
    assert process.stdin
    assert process.stdout
    try:
        pickle.dump((home, name, _emptied(args), symbol, vectorise), process.stdin)
        process.stdin.flush()
        answer: bytes | str = pickle.load(process.stdout)
    except BaseException as problem:  # such as Ctrl-C: a late answer must not serve a later request
        _stop(process)
        if isinstance(problem, EOFError | BrokenPipeError):
            raise error("system", "the process that compiles kernels has died") from None
        raise
    idle.append(process)
    if isinstance(answer, str):
        raise RuntimeError(f"kernel {name} does not compile:\n{answer}")
    return answer


def _idle() -> list[subprocess.Popen[bytes]]:
    """A forked process gets compilers of its own."""
    fresh: list[subprocess.Popen[bytes]] = []
    idle = _idle_by_owner.setdefault(os.getpid(), fresh)
    if idle is fresh:  # at warning level, so that Python users hear of the wait too
        message = "compiling kernels for this machine; this takes some seconds, once"
        remarks.warning(message, extra={"note": True})
    return idle


def _start() -> subprocess.Popen[bytes]:
    """It ends with its input, so with its owner."""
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
