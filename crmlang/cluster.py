"""Runs jobs on the workers of a Dask scheduler."""

from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

from crmlang.diagnostics import error, remarks

CONNECT_SECONDS = 10


@contextmanager
def cluster_executor(address: str | None) -> Iterator[Executor | None]:
    """None without an address, which leaves the work to local threads."""
    if address is None:
        yield None
        return
    import asyncio

    try:
        distributed = import_module("distributed")
    except ImportError:
        hint = "pip install distributed"
        raise error("missing-package", "a scheduler needs Dask", hint=hint) from None
    try:
        asyncio.run(asyncio.wait_for(_greet(distributed, address), CONNECT_SECONDS))
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as problem:
        hint = str(problem) or "give the address that 'dask scheduler' prints, not its dashboard's"
        raise error("no-scheduler", f"no scheduler answers at {address}", hint=hint) from None
    with client:
        if not client.nthreads():
            remarks.info(f"waiting for workers to join {address}")
        try:
            yield client.get_executor(pure=False)
        except distributed.KilledWorker:
            hint = "they may be short of memory or time; see their logs"
            raise error("cluster", "a job lost one worker after another", hint=hint) from None
        except CancelledError:
            raise error("cluster", f"the scheduler at {address} stopped or dropped a job") from None


async def _greet(distributed: ModuleType, address: str) -> None:
    """Dask's client waits for ever on a port that accepts but says nothing, like a dead tunnel."""
    security = distributed.Security().get_connection_args("client")
    async with distributed.rpc(address, connection_args=security) as scheduler:
        await scheduler.identity()
