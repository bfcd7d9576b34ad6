"""Print each speed ratio beside its target: python benchmarks/run.py [NAME...]

Every peer is timed in the same run, in turns with Tileloom, on one thread unless a row says so.
The exit status is 1 if a target is missed.
"""

import importlib
import platform
import sys
from pathlib import Path


def duration(seconds: float) -> str:
    for unit, size in ("s", 1), ("ms", 1e-3):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds / 1e-6:.3g} µs"


def main() -> int:
    known = [path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")]
    print(f"{platform.machine()}, {platform.system()}, Python {platform.python_version()}\n")
    print("| Work | Tileloom | Peer | Peer's time | Ratio | Target |\n|---|--:|---|--:|--:|--:|")
    missed = False
    for name in sys.argv[1:] or sorted(known):
        for row in importlib.import_module(f"bench_{name}").rows():
            miss = row.target is not None and row.ratio < row.target
            missed |= miss
            target = "" if row.target is None else f"{row.target:g}x{' MISSED' * miss}"
            print(
                f"| {row.work} | {duration(row.ours)} | {row.peer_name} | {duration(row.peer)} "
                f"| {float(f'{row.ratio:.3g}'):g}x | {target} |",
                flush=True,
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
