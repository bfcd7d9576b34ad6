"""Plans: features too large for a stage's reach, worked out a coarse region at a time.

+--------+--------+
|   o    |     .--|-.      Each region decides its own features, which may stick out by
|     .-----.  |  | |      `extent` tiles. A window asks the regions that near it, and
|     |window| '--|-'      stamps what they return.
+-----'-----'-----+
"""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from time import perf_counter
from typing import Generic, TypeVar

from tileloom.core.errors import TileloomError, whole
from tileloom.core.rect import MAX_COORDINATE, Rect
from tileloom.engine.cache import Cache
from tileloom.engine.context import Context

_Features = TypeVar("_Features")


@dataclass(frozen=True)
class Plan(Generic[_Features]):
    """A pure function of a region. It may read fields and earlier plans, but never tiles."""

    build: Callable[[Context, Rect], _Features]
    _: KW_ONLY
    size: int | None
    """The side of a region, in tiles. `None` makes a bounded world one region."""
    extent: int = 0
    """The furthest that a feature sticks out of its region."""

    def __post_init__(self) -> None:
        if self.size is not None:
            object.__setattr__(self, "size", whole("a plan's size", self.size, 1, MAX_COORDINATE))
        object.__setattr__(self, "extent", whole("a plan's extent", self.extent, 0, MAX_COORDINATE))

    def touching(self, rect: Rect) -> list[tuple[int, int]]:
        """The column and row of each region whose features can touch `rect`, in reading order."""
        if self.size is None:
            return [(0, 0)]
        return list(rect.grown(self.extent).coarse(self.size).points())


class Regions(Generic[_Features]):
    """A plan in one world. Results are cached and shared, so their arrays are read-only."""

    def __init__(self, plan: Plan[_Features], context: Context, cache: Cache) -> None:
        if plan.size is None and context.bounds is None:
            raise TileloomError("it needs a bounded world; give the world `bounds`")
        self.plan, self._context, self._cache = plan, context, cache
        self.quickest = math.inf
        """The fewest seconds that a region has taken to work out."""
        self.idle = 0
        """The steps of a walk since a stage or plan last asked for a region."""
        # The seed names the plan. Keying by `self` would tie the cache into a reference cycle.
        self._name = context.seed.words

    def region(self, col: int, row: int) -> _Features:
        """The features of one region. Region (0, 0) starts at tile (0, 0), or is the whole map."""
        size, self.idle = self.plan.size, 0
        key = (self._name, col, row) if size else self._name
        return self._cache.get(key, lambda: self._build(col, row), keep=not size)

    def work_ahead(self, col: int, row: int) -> None:
        """Cache a region that nothing has asked for yet."""
        idle = self.idle
        with suppress(Exception):  # The read that needs the region will raise it.
            self.region(col, row)
        self.idle = idle

    def holds(self, col: int, row: int) -> bool:
        """Whether a region of a plan with a `size` is cached, or on its way."""
        return (self._name, col, row) in self._cache

    def near(self, rect: Rect) -> list[_Features]:
        """The features of each region that can touch `rect`, in reading order."""
        return [self.region(col, row) for col, row in self.plan.touching(Rect(*rect))]

    def _build(self, col: int, row: int) -> _Features:
        size, started = self.plan.size, perf_counter()
        rect = Rect(col * size, row * size, size, size) if size else self._context.bounds
        assert rect is not None
        features = self.plan.build(self._context, rect)
        self.quickest = min(self.quickest, perf_counter() - started)
        return features
