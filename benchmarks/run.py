"""Print each speed ratio beside its target: python benchmarks/run.py [NAME...]

Every peer is timed in the same run, in turns with Tileloom, on one thread unless a row says so.
The exit status is 1 if a target is missed.
"""

import importlib
import multiprocessing
import platform
import sys
from pathlib import Path


def duration(seconds: float) -> str:
    for unit, size in ("s", 1), ("ms", 1e-3):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-6:.3g} µs"


def report(name: str) -> None:
    """Print one benchmark's rows, and exit with 1 if it misses a target."""
    missed = False
    for row in importlib.import_module(f"bench_{name}").rows():
        miss = row.target is not None and row.ratio < row.target
        missed |= miss
        target = "" if row.target is None else f"{row.target:g}x{' MISSED' * miss}"
        print(
            f"| {row.work} | {duration(row.ours)} | {row.peer_name} | {duration(row.peer)} "
            f"| {float(f'{row.ratio:.3g}'):g}x | {target} |",
            flush=True,
        )
    sys.exit(missed)


def main() -> int:
    known = [path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")]
    print(f"{platform.machine()}, {platform.system()}, Python {platform.python_version()}\n")
    print("| Work | Tileloom | Peer | Peer's time | Ratio | Target |")
    print("|---|--:|---|--:|--:|--:|", flush=True)
    failed = False
    for name in sys.argv[1:] or sorted(known):
        # A process each: run after the others, FastNoiseLite was found to take twice as long.
        process = multiprocessing.get_context("spawn").Process(target=report, args=(name,))
        process.start()
        process.join()
        failed |= process.exitcode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
