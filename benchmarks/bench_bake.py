"""Baking a billion tiles as a whole process, and a cluster of two workers against one."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import distributed

import tileloom as tl
from harness import Row

BILLION = tl.Rect(0, 0, 32768, 32768)
FOR_WORKERS = {"terrain": BILLION, "overworld": tl.Rect(0, 0, 16384, 12288)}


def rows() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _billion(Path(folder))
        yield from _cluster(Path(folder))


def _billion(folder: Path) -> Iterator[Row]:
    world = tl.load("terrain", seed=1, threads=1)
    world.read(0, 0, 64, 64)
    start = time.perf_counter()
    for piece in BILLION.pieces(4096, 4096):
        world.read(*piece)
    in_memory = time.perf_counter() - start

    command = f"tileloom bake terrain --seed 1 --threads 1 --window {BILLION}".split()
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-m", *command], cwd=folder, **_QUIET) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds, mebibytes = time.perf_counter() - start, usage.ru_maxrss / 1024
    if status or mebibytes >= 1024:
        raise SystemExit(f"the bake ended with status {status}, having held {mebibytes:.0f} MiB")
    work = f"bake 2^30 tiles of `terrain`, whole process, {mebibytes:.0f} MiB at most"
    yield Row(work, seconds, "reading them", in_memory, 0.5)


def _cluster(folder: Path) -> Iterator[Row]:
    contact, seconds = folder / "scheduler.json", {}
    with ExitStack() as stack:

        def start(*arguments: str) -> None:
            local = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
            command = sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", contact
            stack.callback(
                stack.enter_context(subprocess.Popen(command, cwd=folder, **_QUIET)).kill
            )

        start("scheduler", "--port", "0")
        while not (contact.exists() and contact.read_text().endswith("}")):
            time.sleep(0.1)
        address = json.loads(contact.read_text())["address"]
        for workers in 1, 2:
            start("worker", "--no-nanny", "--nthreads", "1")
            with distributed.Client(address) as client:
                client.wait_for_workers(workers)
            for preset, whole in FOR_WORKERS.items():
                world = tl.load(preset, seed=1)
                for window in whole._replace(h=8), whole:  # The strip warms the workers.
                    path, began = folder / f"{preset}{workers}-{window.h}.zarr", time.perf_counter()
                    tl.bake(world, *window, path, scheduler=address)
                    seconds[preset, workers] = time.perf_counter() - began
    for preset, window in FOR_WORKERS.items():
        work = f"bake {window.area / 1e6:,.0f} M tiles of `{preset}`, two workers"
        yield Row(work, seconds[preset, 2], "one", seconds[preset, 1], 1.7)


_QUIET = dict.fromkeys(["stdout", "stderr"], subprocess.DEVNULL)
