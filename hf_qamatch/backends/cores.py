"""How many cores may be used, and threads that share work out among them."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

QUOTA = Path("/sys/fs/cgroup/cpu.max")  # A container sees all of its host's cores.
MOST = 32  # Unless more are asked for. Each takes memory of its own.
_own_cores: ContextVar[int] = ContextVar("own_cores")


def asked_cores() -> int:
    """What OMP_NUM_THREADS asks for at its outermost level, or 0."""
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return int(asked) if asked.isdecimal() else 0


def usable_cores() -> int:
    """Those that are asked for, or else those that we may run on."""
    if asked := asked_cores():
        return asked
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    cores = min(cores or 1, MOST)
    try:
        allowed, period = map(int, QUOTA.read_text().split())
    except (OSError, ValueError):  # No such file, or "max".
        return cores
    return min(cores, math.ceil(allowed / period))


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """For one of several callers at once: the cores that are its share. Splitting a call costs."""
    token = _own_cores.set(count)
    try:
        yield
    finally:
        _own_cores.reset(token)


def own_share(cores: int) -> int:
    """Of so many cores, those that this caller may use."""
    return min(cores, _own_cores.get(cores))


def shared_out(work: Callable[[Item], Result], items: Sequence[Item], cores: int) -> list[Result]:
    """`work` on each item, by the caller and by whichever of `cores - 1` threads are free.

    So a small call starts at once, and never waits behind another's large one.
    """
    waiting = list(enumerate(items))[::-1]
    results: dict[int, Result] = {}

    def take_turns() -> None:
        while True:
            try:
                place, item = waiting.pop()
            except IndexError:
                return
            try:
                results[place] = work(item)
            except BaseException:
                waiting.clear()
                raise

    helpers = []
    with suppress(RuntimeError):  # Once the main thread has ended, a pool takes no more work.
        for _ in range(min(cores, len(items)) - 1):
            helpers.append(_threads(cores - 1, os.getpid()).submit(take_turns))
    take_turns()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results[place] for place in range(len(items))]


@cache
def _threads(count: int, process: int) -> ThreadPoolExecutor:
    """A forked process has none of its parent's threads, and so gets its own."""
    return ThreadPoolExecutor(count, "qamatch")
