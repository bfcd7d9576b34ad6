"""Where to go next. The search runs on a thread, so that it never holds up a frame."""

import math
from concurrent.futures import ThreadPoolExecutor

import tileloom as tl

# In tiles: how far it looks, and how far one walks before it looks again.
_SEARCHED, _STRAYED = 768, 48


class Compass:
    """Points to the nearest marker of the first of `kinds` that has one."""

    def __init__(self, world: tl.World, kinds: list[str], here: tuple[int, int]) -> None:
        self._world, self._kinds = world, kinds
        self._scout = ThreadPoolExecutor(1)
        self._found: tl.Marker | None = None
        self._ask(here)

    def goal(self, here: tuple[int, int]) -> tl.Marker | None:
        if self._answer.done():
            self._found = self._answer.result()
            if math.dist(here, self._asked_at) > _STRAYED:
                self._ask(here)
        return self._found

    def close(self) -> None:
        self._scout.shutdown(wait=False)

    def _ask(self, here: tuple[int, int]) -> None:
        self._asked_at, self._answer = here, self._scout.submit(self._search, here)

    def _search(self, here: tuple[int, int]) -> tl.Marker | None:
        for kind in self._kinds:
            if marker := self._world.find(kind, here, _SEARCHED):
                return marker
        return None
