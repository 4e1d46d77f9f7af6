"""Threads that keep work in order, so that results never depend on their number."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Self, TypeVar

from crmlang.diagnostics import error

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_AHEAD = 16  # jobs in flight hold memory, and one reader cannot feed more


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """One pool for all stages of a run. With one thread, the caller's does the work."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = usable_cores() if threads is None else threads
        if self.threads < 1:
            raise error("bad-option", "threads must be 1 or more")
        self._pool = ThreadPoolExecutor(self.threads) if self.threads > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)

    def meanwhile(self, work: Callable[[], object]) -> None:
        """Starts work that only saves time later, if there is a thread to spare."""
        if self._pool:
            self._pool.submit(work)

    def map(self, work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Like `map`: lazy, and in order. `work` must not itself wait for these workers."""
        if self._pool is None:
            return map(work, jobs)
        return map_in_order(self._pool, work, jobs, min(self.threads, _MOST_AHEAD))


ALONE = Workers(1)


def map_in_order(
    executor: Executor, work: Callable[[Job], Result], jobs: Iterable[Job], ahead: int
) -> Iterator[Result]:
    """Unlike `Executor.map`, takes up only `ahead` more jobs than have been answered."""
    running: deque[Future[Result]] = deque()
    for job in jobs:
        running.append(executor.submit(work, job))
        while running and (len(running) > ahead or running[0].done()):
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
