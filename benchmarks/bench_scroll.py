"""Scroll a 1920x1080 pygame view through fresh overworld, paced like a game at 60 frames a second.

A frame's time runs from when it was due to when it is shown, so it counts every wait for the GIL.
Each route runs in a process of its own, whose memory is sampled as it goes.
"""

import multiprocessing
import os
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import tileloom as tl
from harness import Row

SPEED, FPS, BUDGET = 30, 60, 0.008
ROUTES = [("hello", (1, 0)), (7, (-0.6, 0.8))]
SECONDS = 15


def opened(seed, **options):
    os.environ |= {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
    import pygame

    screen = pygame.display.set_mode((1920, 1080))
    hero = pygame.Surface((16, 24), pygame.SRCALPHA)
    hero.fill("crimson")
    view = tl.PygameView(tl.load("overworld", seed=seed, **options))

    def frame(x, y, seconds):
        pygame.event.pump()
        view.walkable(x, y)
        view.draw(screen, (x, y), [(hero, x, y)], seconds=seconds)
        pygame.display.flip()

    x, y = view.world.spawn()
    frame(x, y, 0)
    view.wait()
    return view, frame, np.array([x, y])


def frame_times(seed, heading):
    view, frame, home = opened(seed)
    times = []
    with view:
        start = due = time.perf_counter()
        while due < start + SECONDS:
            spent = time.thread_time()
            frame(*(home + np.multiply(heading, SPEED * (due - start))), due - start)
            shown = time.perf_counter()
            times.append((shown - due, time.thread_time() - spent))
            due = max(due + 1 / FPS, shown)
            time.sleep(due - shown)
    return times


def peak_megabytes(seed, heading, legs=5, tiles=2000):
    """The peak after each leg of a long journey, unpaced.

    The world's own cache is small here, so that two legs fill every cache.
    """
    view, frame, home = opened(seed, cache_bytes=2**24)
    peaks = []
    with view:
        for leg in range(legs):
            for step in range(leg * tiles, (leg + 1) * tiles, 32):
                frame(*(home + np.multiply(heading, step)), None)
                view.wait()
            peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    return peaks


def alone(job, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def rows():
    times, spent = np.concatenate([alone(frame_times, *route) for route in ROUTES]).T
    work = f"scrolling 1920x1080 at {SPEED} tiles a second"
    yield Row(f"{work}, median frame", float(np.median(times)), "the budget", BUDGET)
    yield Row(f"{work}, 99th percentile", float(np.percentile(times, 99)), "the budget", BUDGET, 1)
    own = float(np.percentile(spent, 99))
    yield Row(
        f"{work}, 99th percentile of the frame's own processor time", own, "the budget", BUDGET
    )
    peaks = alone(peak_megabytes, *ROUTES[0])
    sizes = ", ".join(f"{peak:.0f}" for peak in peaks)
    if peaks[-1] > 1.05 * peaks[1]:
        raise RuntimeError(f"memory is not flat: {sizes} MiB")
    work = f"{work}, slowest frame (peak memory every 2,000 tiles: {sizes} MiB)"
    yield Row(work, float(times.max()), "the budget", BUDGET)
