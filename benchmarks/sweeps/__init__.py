"""What `sweep.py` times. Each module here has `cases()`, which yields `Sized` and `Call`."""

from collections.abc import Callable
from typing import NamedTuple

Job = Callable[[], object]
FAR = 2**40 - 2**20
"""A coordinate near the world's end, with room for any window of the sweep."""


class Sized(NamedTuple):
    """Work that grows with an area. It is timed at 64², at `side`², and at ten times that."""

    work: str
    prepare: Callable[[int], Job]
    """Given a side, makes the input, untimed, and returns the job. Called before every run."""
    side: int = 1024
    """Less only where ten times 1024² is past a stated limit, or takes minutes."""


class Call(NamedTuple):
    """Work of one size, such as a look-up."""

    work: str
    prepare: Callable[[], Job]
    """Makes the input, untimed, and returns the job. The job is called many times."""
