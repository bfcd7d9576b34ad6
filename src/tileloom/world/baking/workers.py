"""Two ways to run the same tasks. Each keeps only a few ahead, so memory stays flat."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import Any

from tileloom.core.errors import TileloomError, quote
from tileloom.core.extras import needs_extra
from tileloom.core.rect import Rect
from tileloom.storage.baked.layout import Files, Layout
from tileloom.world.baking.shards import encode_shard
from tileloom.world.world import World

Encode = Callable[[Layout, Sequence[Rect]], Iterator[tuple[Rect, Files]]]

_AHEAD_PER_THREAD = 4
_CONNECT_SECONDS, _WORKER_SECONDS = 10, 60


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
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise TileloomError(
            f"no Dask scheduler answers at {quote(address)}; start one with `dask scheduler`, "
            "and give its address, such as tcp://127.0.0.1:8786"
        ) from None

    def encode(layout: Layout, shards: Sequence[Rect]) -> Iterator[tuple[Rect, Files]]:
        if not shards:
            return
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError:
            raise TileloomError(
                f"{address} has no workers; start some with `dask worker`"
            ) from None
        # A task, unlike scattered data, is run again if the worker that held its result dies.
        remote = client.submit(_unpacked, cloudpickle.dumps(world), world.fingerprint(), pure=False)
        tasks = (client.submit(encode_shard, remote, layout, shard, pure=False) for shard in shards)
        running = dask.as_completed(loop=client.loop, with_results=True)
        while True:
            threads = sum(client.nthreads().values())  # Workers may come and go.
            running.update(
                list(islice(tasks, max(_AHEAD_PER_THREAD * threads - running.count(), 1)))
            )
            if running.is_empty():
                return
            try:
                yield from (result for _, result in running.next_batch())
            except (dask.KilledWorker, dask.client.FutureCancelledError) as error:
                raise TileloomError(f"the cluster gave up: {error}; bake again to resume") from None

    with client:
        yield encode


def _unpacked(pickled: bytes, fingerprint: str) -> World:
    import cloudpickle

    world: World = cloudpickle.loads(pickled)
    if world.fingerprint() != fingerprint:
        raise TileloomError("a worker makes other tiles; install this release of Tileloom on it")
    return world
