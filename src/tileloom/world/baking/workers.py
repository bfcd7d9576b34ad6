"""Two ways to run the same tasks. Each keeps only a few ahead, so memory stays flat."""

import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import islice
from pickle import PicklingError
from typing import Any

from tileloom.core.errors import TileloomError, quote
from tileloom.core.extras import needs_extra
from tileloom.core.rect import Rect
from tileloom.storage.baked.layout import Files, Layout
from tileloom.world.baking.shards import encode_shard
from tileloom.world.world import World

Encode = Callable[[Layout, Sequence[Rect]], Iterator[tuple[Rect, Files]]]

# With more, one worker is left with a queue at the end while the others stand idle.
_AHEAD_PER_THREAD = 2
# Dask spends some 10 ms on a task, which is a fifth of what a shard of `terrain` takes.
_TASK_SECONDS, _LARGEST_BATCH = 1.0, 24
_CONNECT_SECONDS, _WORKER_SECONDS, _POLL_SECONDS = 10, 60, 1


@contextmanager
def on_threads(world: World, threads: int) -> Iterator[Encode]:
    pool = ThreadPoolExecutor(threads)

    def encode(layout: Layout, shards: Sequence[Rect]) -> Iterator[tuple[Rect, Files]]:
        tasks = (pool.submit(encode_shard, world, layout, shard) for shard in shards)
        running = deque(islice(tasks, _AHEAD_PER_THREAD * threads))
        while running:
            yield running.popleft().result()
            running.extend(islice(tasks, 1))

    try:
        yield encode
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def on_cluster(world: World, address: str) -> Iterator[Encode]:
    with needs_extra("bake"):
        import cloudpickle
        import distributed

    dask: Any = distributed
    try:
        pickled = cloudpickle.dumps(world)
    except (TypeError, PicklingError) as error:
        raise TileloomError(
            f"the recipe's code cannot be sent to workers: {error}; "
            "define your stages at the top of a script, or in a module that the workers have"
        ) from None
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise TileloomError(
            f"no Dask scheduler answers at {quote(address)}; start one with `dask scheduler`, "
            "and give its address, such as tcp://127.0.0.1:8786"
        ) from None

    def threads_by_worker() -> dict[str, int]:
        """Workers may come and go, but with none at all the tasks would wait for ever."""
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise TileloomError(
                f"{address} has no workers; start some with `dask worker`, and bake again"
            ) from None
        return dict(client.nthreads())

    def run(layout: Layout, shards: Sequence[Rect]) -> Iterator[tuple[Rect, Files]]:
        # A task, unlike scattered data, is run again if the worker that held its result dies.
        remote = client.submit(_unpacked, pickled, world.fingerprint(), pure=False)
        waiting, running, batch = deque(shards), dict[Any, str](), 1
        while waiting or running:
            threads = threads_by_worker()
            # Left to itself, Dask gives every task to the worker that holds the world already.
            for worker in _free_places(threads, running.values())[: len(waiting)]:
                # Batches shrink towards the end, so that the workers finish together.
                share = -(-len(waiting) // (2 * _AHEAD_PER_THREAD * sum(threads.values())))
                taken = [waiting.popleft() for _ in range(min(batch, share))]
                task = _encode_batch, remote, layout, taken
                placed = client.submit(*task, pure=False, workers=worker, allow_other_workers=True)
                running[placed] = worker
            with suppress(TimeoutError):
                dask.wait(list(running), _POLL_SECONDS, "FIRST_COMPLETED")
            for done in [each for each in running if each.done()]:
                try:
                    results, batch = done.result(_POLL_SECONDS)
                except TimeoutError:  # Its worker has just died, so it is to be run again.
                    continue
                del running[done]
                yield from results

    def encode(layout: Layout, shards: Sequence[Rect]) -> Iterator[tuple[Rect, Files]]:
        try:
            yield from run(layout, shards) if shards else ()
        except Exception as error:
            # Dask tells of a lost scheduler in many ways, some of them a bare Exception.
            is_lost = client.status != "running" or isinstance(error, OSError | CancelledError)
            if is_lost or isinstance(error, dask.KilledWorker):
                why = "is lost" if is_lost else "gave up, as a shard kept killing its workers"
                raise TileloomError(
                    f"the cluster at {address} {why}; bake again to resume"
                ) from error
            raise

    with client, client.as_current():
        yield encode


def _free_places(threads: Mapping[str, int], taken: Iterable[str]) -> list[str]:
    """A worker's address for each further task that it should have, the least busy first.

    >>> "".join(_free_places({"a": 1, "b": 1}, taken="a"))
    'bab'
    """
    load = Counter(taken)
    places = (
        (tasks / count, worker)
        for worker, count in threads.items()
        for tasks in range(load[worker], _AHEAD_PER_THREAD * count)
    )
    return [worker for _, worker in sorted(places)]


def _encode_batch(
    world: World, layout: Layout, shards: Sequence[Rect]
) -> tuple[list[tuple[Rect, Files]], int]:
    """The shards' files, and how many such shards make a task worth its scheduling."""
    start = time.perf_counter()
    results = [encode_shard(world, layout, shard) for shard in shards]
    worthwhile = _TASK_SECONDS * len(shards) / (time.perf_counter() - start)
    return results, min(math.ceil(worthwhile), _LARGEST_BATCH)


def _unpacked(pickled: bytes, fingerprint: str) -> World:
    import cloudpickle

    try:
        world: World = cloudpickle.loads(pickled)
    except (ImportError, AttributeError) as error:
        raise TileloomError(
            f"a worker lacks some of the recipe's code: {error}; install that on each worker"
        ) from None
    if world.fingerprint() != fingerprint:
        raise TileloomError("a worker makes other tiles; install this release of Tileloom on it")
    return world
