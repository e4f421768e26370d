"""Scores the pairs of concurrent requests in one call of the model."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..inference.matcher import Matcher

MAX_BATCH = 2048  # pairs
# Python threads would take turns with the event loop at every tensor operation, which is slower
# than making it wait. So only a batch that is long enough to stall it goes to a thread.
INLINE_CHARACTERS = 400_000


class BusyError(Exception):
    pass


@dataclass
class Job:
    pairs: list[tuple[str, str]]
    asker: object = None
    authors: list[Any] | None = None  # With them, the pairs are one thread.
    result: "asyncio.Future[NDArray[np.float32]]" = field(default_factory=asyncio.Future)


class Batcher:
    def __init__(self, matcher: Matcher, max_queue: int) -> None:
        self.matcher, self.max_queue = matcher, max_queue
        self.waiting: list[Job] = []
        self.pairs = 0  # waiting or being scored
        self.worker: asyncio.Task[None] | None = None

    async def predict(self, job: Job) -> NDArray[np.float32]:
        """Probabilities [pairs, labels]. An invalid job would fail those batched with it."""
        if self.pairs and self.pairs + len(job.pairs) > self.max_queue:
            raise BusyError
        self.waiting.append(job)
        self.pairs += len(job.pairs)
        if self.worker is None or self.worker.done():
            self.worker = asyncio.create_task(self._work())
        return await job.result

    async def _work(self) -> None:
        while self.waiting:
            await self._gather()
            ends = np.cumsum([len(job.pairs) for job in self.waiting])
            ends = ends[: max(1, np.searchsorted(ends, MAX_BATCH, side="right"))]
            jobs, self.waiting = self.waiting[: len(ends)], self.waiting[len(ends) :]
            size = sum(len(q) + len(a) for job in jobs for q, a in job.pairs)
            try:
                if size <= INLINE_CHARACTERS:
                    probabilities = self._score(jobs)
                else:
                    probabilities = await asyncio.to_thread(self._score, jobs)
                for job, own in zip(jobs, np.split(probabilities, ends[:-1]), strict=True):
                    if not job.result.done():
                        job.result.set_result(own)
            except Exception as error:
                for job in jobs:
                    if not job.result.done():
                        job.result.set_exception(error)
            self.pairs -= int(ends[-1])

    async def _gather(self) -> None:
        """Let the event loop run for as long as that brings more requests."""
        count = 0
        while count < len(self.waiting) and self.pairs < MAX_BATCH:
            count = len(self.waiting)
            for _ in range(4):  # From its socket to here, a request takes a few turns.
                await asyncio.sleep(0)

    def _score(self, jobs: list[Job]) -> NDArray[np.float32]:
        thread: dict[str, Any] = {}
        if any(job.authors is not None for job in jobs):
            thread = {"threads": [], "askers": [], "authors": []}
            for number, job in enumerate(jobs):
                count = len(job.pairs)
                thread["threads"] += [None if job.authors is None else number] * count
                thread["askers"] += [job.asker] * count
                thread["authors"] += job.authors or [None] * count
        pairs = [pair for job in jobs for pair in job.pairs]
        return self.matcher.predict(pairs, **thread, check_language=False)
