"""Scroll a 1920x1080 pygame view through fresh overworld, paced like a game at 60 frames a second.

A frame's time runs from when it was due to when it is shown, so it counts every wait for the GIL.
Each route runs in a process of its own, with default settings and nothing cached but kernels.
"""

import multiprocessing
import os
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import tileloom as tl
from harness import Row

SPEED, FPS, BUDGET = 30, 60, 0.008
ROUTES = [("hello", (1, 0)), (7, (-0.6, 0.8))]
SECONDS, LEG = 15, 8000


def opened(seed):
    os.environ |= {"SDL_VIDEODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
    import pygame

    screen = pygame.display.set_mode((1920, 1080))
    hero = pygame.Surface((16, 24), pygame.SRCALPHA)
    hero.fill("crimson")
    view = tl.PygameView(tl.load("overworld", seed=seed))

    def frame(x, y, seconds):
        pygame.event.pump()
        view.walkable(x, y)
        view.draw(screen, (x, y), [(hero, x, y)], seconds=seconds)
        pygame.display.flip()

    x, y = view.world.spawn()
    frame(x, y, 0)
    view.wait()
    return view, frame, np.array([x, y])


def compile_kernels():
    """Some kernels are first needed far along a route, and the first run would compile them."""
    for seed, heading in ROUTES:
        view, frame, home = opened(seed)
        with view:
            travel(view, frame, home, heading, 0, SPEED * SECONDS + 64)


def travel(view, frame, home, heading, start, stop):
    for step in range(start, stop, 32):
        frame(*(home + np.multiply(heading, step)), None)
        view.wait()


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


def edit_times(seed):
    view, frame, (x, y) = opened(seed)
    times = []
    with view:
        for step in range(-20, 20):
            view.world.set(x + step, y + step // 2, "water")
            start = time.perf_counter()
            frame(x, y, 0)
            times.append(time.perf_counter() - start)
            view.wait()
    return times


def peak_megabytes(seed, heading):
    """The peak after each leg of a long journey, unpaced. The caches fill in the first three."""
    view, frame, home = opened(seed)
    peaks = []
    with view:
        for start in range(0, 6 * LEG, LEG):
            travel(view, frame, home, heading, start, start + LEG)
            # Not getrusage, which counts the peak of the process that started this one.
            status = Path("/proc/self/status").read_text()
            peaks.append(int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024)
    return peaks


def alone(job, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def rows():
    alone(compile_kernels)
    times, spent = np.concatenate([alone(frame_times, *route) for route in ROUTES]).T
    work = f"scrolling 1920x1080 at {SPEED} tiles a second"
    yield Row(f"{work}, median frame", float(np.median(times)), "the budget", BUDGET)
    yield Row(f"{work}, 99th percentile", float(np.percentile(times, 99)), "the budget", BUDGET, 1)
    own = float(np.percentile(spent, 99))
    yield Row(
        f"{work}, 99th percentile of the frame's own processor time", own, "the budget", BUDGET
    )
    edited = float(np.median(alone(edit_times, ROUTES[0][0])))
    yield Row("a 1920x1080 frame after an edit in view, median", edited, "a whole frame", 1 / FPS)
    peaks = alone(peak_megabytes, *ROUTES[0])
    sizes = ", ".join(f"{peak:.0f}" for peak in peaks)
    if peaks[-1] > 1.05 * peaks[2]:
        raise RuntimeError(f"memory is not flat: {sizes} MiB")
    work = f"{work}, slowest frame (peak memory every {LEG:,} tiles: {sizes} MiB)"
    yield Row(work, float(times.max()), "the budget", BUDGET)
