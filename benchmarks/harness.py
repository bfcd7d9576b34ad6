"""What every benchmark shares: a fair clock, the yardstick and the result row."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from pyfastnoiselite.pyfastnoiselite import FastNoiseLite, FractalType, NoiseType


class Row(NamedTuple):
    """One comparison. `ratio` is the peer's time over ours, so more is better."""

    work: str
    ours: float
    peer_name: str
    peer: float
    target: float | None = None

    @property
    def ratio(self) -> float:
        return self.peer / self.ours


def race(*jobs: Callable[[], object], seconds: float = 2.0) -> list[float]:
    """The median seconds of each job, warm. Jobs take turns, so load on the machine hits all."""
    for job in jobs:
        job()
    times: list[list[float]] = [[] for _ in jobs]
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline or len(times[0]) < 5:
        for job, taken in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            taken.append(time.perf_counter() - start)
    return [float(np.median(taken)) for taken in times]


def fnl(w: int, h: int) -> Callable[[], object]:
    """The yardstick: FastNoiseLite's 3-octave Perlin at `w` by `h` points."""
    noise = FastNoiseLite(1)
    noise.noise_type = NoiseType.NoiseType_Perlin
    noise.fractal_type = FractalType.FractalType_FBm
    noise.fractal_octaves = 3
    noise.frequency = 0.08
    points = np.mgrid[:h, :w][::-1].reshape(2, -1).astype(np.float32)
    return lambda: noise.gen_from_coords(points)
