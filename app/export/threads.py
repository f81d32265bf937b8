"""Work on several cores. Arrow, numpy and the databases let other threads run while they work."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

# With more, the one thread that reads and writes could not keep them busy.
THREADS = min(os.cpu_count() or 1, 4)

Part = TypeVar("Part")
Done = TypeVar("Done")


def map_in_threads(work: Callable[[Part], Done], parts: Iterable[Part]) -> Iterator[Done]:
    """In order. Unlike `Executor.map` it reads only a few parts ahead, so memory stays flat."""
    with ThreadPoolExecutor(THREADS) as threads:
        started: deque[Future[Done]] = deque()
        for part in parts:
            started.append(threads.submit(work, part))
            if len(started) > THREADS + 1:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
