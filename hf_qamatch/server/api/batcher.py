"""Scores the pairs of concurrent requests in one call of the model."""

import asyncio
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TypeVar

from ...backends.cores import on_cores
from ...inference.matcher import Matcher
from ...models.probabilities import Verdicts
from ..limits import MAX_LARGE_WAITING
from ..problems import busy

MAX_BATCH = 2048  # pairs
MIN_SHARE = 32  # Pairs. Fewer are not worth a lane of their own while others wait.
LINGER = 0.001  # Seconds. A fuller batch saves more than this.
LARGE = 100_000  # Characters. Scoring more would stall the event loop, or the jobs batched with it.

Result = TypeVar("Result")


@dataclass
class Job:
    pairs: list[tuple[str, str]]
    asker: object = None
    authors: Sequence[object] | None = None  # With them, the pairs are one thread.

    @cached_property
    def characters(self) -> int:
        return sum(len(question) + len(answer) for question, answer in self.pairs)


Waiting = tuple[Job, asyncio.Future[Verdicts]]


class Batcher:
    """Small jobs share batches. Large ones take turns in a thread, and hold up no small one.

    There is a lane for each of the backend's cores, and a batch in each lane. So while one batch
    is in the model, which frees the interpreter, others are read, tokenized and answered.
    """

    def __init__(self, matcher: Matcher, max_queue: int) -> None:
        self.matcher, self.max_queue = matcher, max_queue
        self.pairs = 0  # waiting or being scored
        self.waiting: list[Waiting] = []
        self.lane_count = matcher.backend.worker_count()
        self.lanes: set[asyncio.Task[None]] = set()
        self.lane_threads = ThreadPoolExecutor(self.lane_count)
        self.large_places = asyncio.Semaphore(MAX_LARGE_WAITING)
        self.large_turn = asyncio.Lock()

    async def predict(self, job: Job) -> Verdicts:
        """The job must be valid, or it would fail those that are batched with it."""
        if job.characters > LARGE:
            return await self.aside(job, lambda: self._score([job]))
        with self._admitted(job):
            result: asyncio.Future[Verdicts] = asyncio.Future()
            self.waiting.append((job, result))
            if len(self.lanes) < self.lane_count:
                self.lanes.add(asyncio.create_task(self._run_lane()))
            return await result

    async def aside(self, job: Job, work: Callable[[], Result]) -> Result:
        """Other work on the job's pairs, in a thread, under the same limits."""
        with self._admitted(job):
            if job.characters <= LARGE:
                return await asyncio.to_thread(work)
            if self.large_places.locked():
                raise busy()
            async with self.large_places, self.large_turn:
                return await asyncio.to_thread(work)

    @contextmanager
    def _admitted(self, job: Job) -> Iterator[None]:
        if self.pairs and self.pairs + len(job.pairs) > self.max_queue:
            raise busy()
        self.pairs += len(job.pairs)
        try:
            yield
        finally:
            self.pairs -= len(job.pairs)

    async def _run_lane(self) -> None:
        try:
            await self._gather()
            while self.waiting:
                await self._answer(self._next_batch())
                await self._gather()
        finally:
            self.lanes.discard(asyncio.current_task())

    def _next_batch(self) -> list[Waiting]:
        """A lane's share of all that is under way, so that the lanes stay equally busy."""
        share = min(max(self.pairs // self.lane_count, MIN_SHARE), MAX_BATCH)
        count = max(
            1, bisect_right([*accumulate(len(job.pairs) for job, _ in self.waiting)], share)
        )
        batch, self.waiting = self.waiting[:count], self.waiting[count:]
        return batch

    async def _answer(self, batch: list[Waiting]) -> None:
        jobs = [job for job, _ in batch]
        ends = [0, *accumulate(len(job.pairs) for job in jobs)]
        # A thread pays only if there is something to do meanwhile, and a core to do it on.
        is_alone = self.lane_count == 1 or (len(jobs) == 1 and ends[-1] == self.pairs)
        cores = max(1, self.lane_count * ends[-1] // max(1, self.pairs))
        try:
            if is_alone and sum(job.characters for job in jobs) <= LARGE:
                verdicts = self._score(jobs)
            else:
                scoring = self.lane_threads.submit(on_cores(cores)(self._score), jobs)
                verdicts = await asyncio.wrap_future(scoring)
        except Exception as error:
            for _, result in batch:
                if not result.cancelled():
                    result.set_exception(error)
            return
        for (_, result), (start, end) in zip(batch, pairwise(ends), strict=True):
            if not result.cancelled():
                result.set_result(verdicts[start:end])

    async def _gather(self) -> None:
        """Let the event loop run for as long as that brings more requests.

        While other batches are being scored, more are likely to come, so it waits a little too.
        """
        count = 0
        while count < len(self.waiting):
            gathered = sum(len(job.pairs) for job, _ in self.waiting)
            if gathered >= MAX_BATCH:
                return
            count = len(self.waiting)
            if gathered < self.pairs // self.lane_count:
                await asyncio.sleep(LINGER)
            for _ in range(4):  # From its socket to here, a request takes a few turns.
                await asyncio.sleep(0)

    def _score(self, jobs: list[Job]) -> Verdicts:
        pairs = [pair for job in jobs for pair in job.pairs]
        if all(job.authors is None for job in jobs):
            return self.matcher.judge(pairs, check_language=False)
        threads: list[int | None] = []
        askers: list[object] = []
        authors: list[object] = []
        for number, job in enumerate(jobs):
            count = len(job.pairs)
            threads += [None if job.authors is None else number] * count
            askers += [job.asker] * count
            authors += job.authors or [None] * count
        return self.matcher.judge(
            pairs, threads=threads, askers=askers, authors=authors, check_language=False
        )
