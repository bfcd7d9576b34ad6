"""Time every preset, function, command and route: python benchmarks/sweep.py [PART...]

`run.py` races the tuned cases against peers. This looks for the cases that nobody tuned. Growth is
the time for ten times the area, over ten times the time: 1 is linear. The exit status is 1 if
anything grows faster than caches and noise explain.
"""

import argparse
import importlib
import pkgutil
import resource
import statistics
import sys
import time
from collections.abc import Callable

import sweeps
from run import duration
from sweeps import Call, Job, Sized

WORST_GROWTH = 1.5
Clock = Callable[[], float]


def processor_time() -> float:
    """Of this process and its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def median_seconds(prepare: Callable[[], Job], clock: Clock) -> float:
    """Up to 25 runs, for about a second. A slow job runs once."""
    times, deadline = [], time.perf_counter() + 1
    while not times or (len(times) < 25 and time.perf_counter() < deadline):
        job = prepare()
        start = clock()
        job()
        times.append(clock() - start)
    return statistics.median(times)


def time_sized(case: Sized, clock: Clock) -> bool:
    """Print a row, and tell whether the work grows too fast."""
    case.prepare(64)()  # Compiles.
    sides = 64, case.side, round(case.side * 10**0.5)
    times = [median_seconds(lambda side=side: case.prepare(side), clock) for side in sides]
    growth = times[2] / times[1] / 10
    note = "" if case.side == 1024 else f" ({case.side}²)"
    cells = " | ".join(map(duration, times))
    print(f"| {case.work}{note} | {cells} | {growth:.2f}{' STEEP' * (growth > WORST_GROWTH)} |")
    return growth > WORST_GROWTH


def time_call(case: Call, clock: Clock) -> None:
    job = case.prepare()
    job()
    print(f"| {case.work} | {duration(median_seconds(lambda: job, clock))} | | | |")


def main() -> int:
    parts = [module.name for module in pkgutil.iter_modules(sweeps.__path__)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=", ".join(parts))
    parser.add_argument("-k", default="", metavar="TEXT", help="only work whose name holds this")
    parser.add_argument("--busy", action="store_true", help="count processor time, not the clock's")
    options = parser.parse_args()
    clock = processor_time if options.busy else time.perf_counter
    sys.stdout.reconfigure(line_buffering=True)
    print("| Work | 64², or one call | 1024² | Ten times that | Growth |\n|---|--:|--:|--:|--:|")
    steep = False
    for part in options.parts:
        for case in importlib.import_module(f"sweeps.{part}").cases():
            if options.k not in case.work:
                continue
            if isinstance(case, Sized):
                steep |= time_sized(case, clock)
            else:
                time_call(case, clock)
    return int(steep)


if __name__ == "__main__":
    sys.exit(main())
