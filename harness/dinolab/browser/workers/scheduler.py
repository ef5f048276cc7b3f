"""Hands jobs to whichever workers are there, and hands them on when a worker fails or lags."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dinolab.browser.workers.worker import Worker
from dinolab.errors import BrowserFault, DinolabError

# A job talks to a worker, and gives up early once its second argument says that it is no longer wanted.
Work = Callable[[Worker, Callable[[], bool]], Any]

MOST_ATTEMPTS = 6
_IDLE_CHECK_SECONDS = 0.5
_LEAST_PATIENCE_SECONDS = 0.3


class Result(NamedTuple):
    value: Any
    worker: Worker


@dataclass(eq=False)
class _Job:
    work: Work
    runners: list[Worker] = field(default_factory=list)
    started: float = 0
    failures: int = 0
    result: Result | None = None


@dataclass(eq=False)
class _Batch:
    waiting: deque[_Job]
    unfinished: int
    trusted_only: bool
    running: set[_Job] = field(default_factory=set)
    patience: float = _LEAST_PATIENCE_SECONDS
    error: BaseException | None = None


class Scheduler:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self.changed = threading.Condition(self._lock)
        self._has_work = threading.Condition(self._lock)
        self.workers: list[Worker] = []
        self.closed = False
        # One for each thread that is waiting in `map`.
        self._batches: list[_Batch] = []

    def map(self, works: Sequence[Work], trusted_only: bool, check: Callable[[], None]) -> list[Result]:
        """Do every job once. While it waits, it calls `check`, which may raise to end the wait."""
        jobs = [_Job(work) for work in works]
        batch = _Batch(deque(jobs), len(jobs), trusted_only)
        with self._lock:
            self._batches.append(batch)
            self._has_work.notify_all()
            try:
                while batch.unfinished:
                    check()
                    if batch.error:
                        raise batch.error
                    self.changed.wait(0.05)
            finally:
                self._batches.remove(batch)
        return [job.result for job in jobs if job.result]

    def serve(self, worker: Worker) -> None:
        """Give jobs to a worker, on the calling thread, until it fails or the scheduler closes."""
        with self._lock:
            self.workers.append(worker)
            self.changed.notify_all()
        while not (self.closed or worker.fault):
            taken = self._take(worker)
            try:
                if taken:
                    self._run(worker, *taken)
                with worker.lock:
                    worker.check()
            except BrowserFault as fault:
                self.drop(worker, fault)

    def drop(self, worker: Worker, fault: BrowserFault) -> None:
        with self._lock:
            if not worker.fault:
                worker.fault = fault
                self.workers.remove(worker)
                self._has_work.notify_all()

    def close(self) -> None:
        with self._lock:
            self.closed = True
            self._has_work.notify_all()
            self.changed.notify_all()

    def _take(self, worker: Worker) -> tuple[_Batch, _Job] | None:
        with self._lock:
            taken = self._next_job(worker)
            if not taken and not (self.closed or worker.fault):
                self._has_work.wait(0.1 if self._batches and worker.trusted else _IDLE_CHECK_SECONDS)
                taken = self._next_job(worker)
            if taken:
                batch, job = taken
                job.runners.append(worker)
                job.started = time.monotonic()
                batch.running.add(job)
            return taken

    def _next_job(self, worker: Worker) -> tuple[_Batch, _Job] | None:
        offers = ((batch, self._job_of(batch, worker)) for batch in self._batches)
        return next(((batch, job) for batch, job in offers if job), None)

    def _job_of(self, batch: _Batch, worker: Worker) -> _Job | None:
        if batch.error or worker.fault or (batch.trusted_only and not worker.trusted):
            return None
        if batch.waiting:
            return batch.waiting.popleft()
        # With nothing left to hand out, repeat a job that is overdue. Both runners give the same result.
        overdue = time.monotonic() - batch.patience
        late = (job for job in batch.running if job.started < overdue and sum(r.trusted for r in job.runners) < 2)
        return next(late, None) if worker.trusted else None

    def _run(self, worker: Worker, batch: _Batch, job: _Job) -> None:
        def wanted() -> bool:
            return batch in self._batches and not job.result

        started = time.monotonic()
        try:
            with worker.lock:
                value = job.work(worker, wanted)
            with self._lock:
                if wanted():
                    job.result = Result(value, worker)
                    batch.unfinished -= 1
                    if worker.trusted:
                        batch.patience = max(batch.patience, 2 * (time.monotonic() - started))
        except BrowserFault as fault:
            job.failures += worker.trusted
            if job.failures >= MOST_ATTEMPTS:
                batch.error = DinolabError(f"The same work failed in {MOST_ATTEMPTS} browsers. Last: {fault}")
            raise
        except Exception as error:
            batch.error = error
        finally:
            with self._lock:
                job.runners.remove(worker)
                if job.result or not job.runners:
                    batch.running.discard(job)
                if not job.result and not job.runners:
                    batch.waiting.appendleft(job)
                    self._has_work.notify_all()
                if not batch.unfinished or batch.error:
                    self.changed.notify_all()
