"""Scores the pairs of concurrent requests in one call of the model."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...inference.matcher import Matcher
from ...models.probabilities import Verdicts
from ..limits import MAX_LARGE_WAITING
from ..problems import busy

MAX_BATCH = 2048  # pairs
# Python threads would take turns with the event loop at every tensor operation, which is slower
# than making it wait. So only work that is long enough to stall it goes to a thread.
INLINE_CHARACTERS = 100_000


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
    """Small jobs share batches. Large ones take turns in a thread, and hold up no small one."""

    def __init__(self, matcher: Matcher, max_queue: int) -> None:
        self.matcher, self.max_queue = matcher, max_queue
        self.pairs = 0  # waiting or being scored
        self.waiting: list[Waiting] = []
        self.worker: asyncio.Task[None] | None = None
        self.large_places = asyncio.Semaphore(MAX_LARGE_WAITING)
        self.large_turn = asyncio.Lock()

    async def predict(self, job: Job) -> Verdicts:
        """The job must be valid, or it would fail those that are batched with it."""
        if self.pairs and self.pairs + len(job.pairs) > self.max_queue:
            raise busy()
        self.pairs += len(job.pairs)
        try:
            if job.characters > INLINE_CHARACTERS:
                return await self._alone(job)
            return await self._batched(job)
        finally:
            self.pairs -= len(job.pairs)

    async def _alone(self, job: Job) -> Verdicts:
        if self.large_places.locked():
            raise busy()
        async with self.large_places, self.large_turn:
            return await asyncio.to_thread(self._score, [job])

    def _batched(self, job: Job) -> asyncio.Future[Verdicts]:
        result: asyncio.Future[Verdicts] = asyncio.Future()
        self.waiting.append((job, result))
        if self.worker is None or self.worker.done():
            self.worker = asyncio.create_task(self._work())
        return result

    async def _work(self) -> None:
        while self.waiting:
            await self._gather()
            ends = np.cumsum([len(job.pairs) for job, _ in self.waiting])
            count = max(1, int(np.searchsorted(ends, MAX_BATCH, side="right")))
            batch, self.waiting = self.waiting[:count], self.waiting[count:]
            jobs = [job for job, _ in batch]
            try:
                if sum(job.characters for job in jobs) <= INLINE_CHARACTERS:
                    verdicts = self._score(jobs)
                else:
                    verdicts = await asyncio.to_thread(self._score, jobs)
            except Exception as error:
                for _, result in batch:
                    if not result.cancelled():
                        result.set_exception(error)
                continue
            shares = [verdicts[start:end] for start, end in pairwise([0, *ends[:count]])]
            for (_, result), share in zip(batch, shares, strict=True):
                if not result.cancelled():
                    result.set_result(share)

    async def _gather(self) -> None:
        """Let the event loop run for as long as that brings more requests."""
        count = 0
        while count < len(self.waiting):
            if sum(len(job.pairs) for job, _ in self.waiting) >= MAX_BATCH:
                return
            count = len(self.waiting)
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
