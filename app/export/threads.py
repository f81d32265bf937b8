"""Work on several cores. Arrow, numpy and the databases let other threads run while they work."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

# With more, the one thread that reads and writes could not keep them busy.
THREADS = min(os.process_cpu_count() or 1, 4)


def map_in_threads[Part, Done](
    work: Callable[[Part], Done], parts: Iterable[Part]
) -> Iterator[Done]:
    """In order. It reads only a few parts ahead, so memory stays flat."""
    with ThreadPoolExecutor(THREADS) as threads:
        yield from threads.map(work, parts, buffersize=THREADS + 1)
