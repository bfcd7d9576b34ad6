"""The rules: where the hero is, and what the space bar does there."""

import math
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import pydantic

import tileloom as tl
from tileloom.apps.play.walking import fits, walk

_KEY = "tileloom play"
_LOGS_A_TREE = 3
# In tiles: how far the compass looks for a dungeon, and how far one walks before it looks again.
_SEARCHED, _STRAYED = 768, 48


class Hero(pydantic.BaseModel):
    """All that the game keeps in a save, besides the world's own edits."""

    x: pydantic.FiniteFloat
    y: pydantic.FiniteFloat
    logs: int = 10
    entrance: tuple[int, int] | None = None
    depth: int = pydantic.Field(default=0, ge=0)


class Action(NamedTuple):
    label: str
    tile: tuple[int, int]
    do: Callable[[], object] | None


class Game:
    def __init__(self, top: tl.World, scale: int) -> None:
        self.top, self.facing = top, (0, 1)
        stages = top.recipe.stages
        self._marker = next((one.marker for one in stages if isinstance(one, tl.Entrances)), None)
        self._scout = ThreadPoolExecutor(1)
        self._goal: Future[tl.Marker | None] | None = None
        self._found: tl.Marker | None = None
        self._asked_at = 0.0, 0.0
        self._last_work: tuple[object, Action | None] = None, None
        if _KEY in top.data:
            try:
                self.hero = Hero.model_validate(top.data[_KEY])
            except pydantic.ValidationError:
                raise tl.TileloomError(f"the save's data under {_KEY!r} is not a hero") from None
        else:
            x, y = top.spawn()
            self.hero = Hero(x=x + 0.5, y=y + 0.5)
        self.view = tl.PygameView(self._floor(self.hero.depth), scale=scale)
        if not fits(self.view.walkable, self.hero.x, self.hero.y):  # Someone has built here since.
            self._stand_on(*self.view.world.spawn())

    def walk(self, dx: int, dy: int, distance: float) -> None:
        hero = self.hero
        if (dx or dy) and self.facing not in {(dx, 0), (0, dy)}:
            self.facing = (dx, 0) if dx else (0, dy)
        hero.x, hero.y = walk(self.view.walkable, hero.x, hero.y, dx, dy, distance)

    def action(self) -> Action | None:
        """What there is to do underfoot or on the tile ahead."""
        x, y = math.floor(self.hero.x), math.floor(self.hero.y)
        ahead = x + self.facing[0], y + self.facing[1]
        # Telling a tree from water takes a read of the world, which is too slow for every frame.
        if self._last_work[0] != (state := (ahead, self.hero.depth, self.top.revision)):
            self._last_work = state, self._work(*ahead)
        return self._stairs(x, y) or self._stairs(*ahead) or self._last_work[1]

    def goal(self) -> tl.Marker | None:
        """The nearest dungeon, or below ground the next stairs. A search never holds up a frame."""
        here = self.hero.x, self.hero.y
        if self._goal and not self._goal.done():
            return self._found
        self._found = self._goal.result() if self._goal else None
        if not self._goal or math.dist(here, self._asked_at) > _STRAYED:
            self._asked_at = here
            self._goal = self._scout.submit(self._search, self.view.world, *map(math.floor, here))
        return self._found

    def remember(self) -> None:
        self.top.data[_KEY] = self.hero.model_dump()

    def close(self) -> None:
        self.view.close()
        self._scout.shutdown(cancel_futures=True)

    def _search(self, world: tl.World, x: int, y: int) -> tl.Marker | None:
        if world is self.top and self._marker:
            return world.find(self._marker, (x, y), _SEARCHED)
        if any(isinstance(stage, tl.Dungeon) for stage in world.recipe.stages):
            markers = world.read(*(world.bounds or (x - 64, y - 64, 128, 128))).markers
            stairs = [one for one in markers if one.kind in {"stairs_down", "stairs_up"}]
            return min(
                stairs, key=lambda one: (one.kind, math.dist(one[1:3], (x, y))), default=None
            )
        return None

    def _stairs(self, x: int, y: int) -> Action | None:
        depth = self.hero.depth
        for marker in self.view.markers:
            if (marker.x, marker.y) == (x, y):
                if marker.kind == self._marker and not depth:
                    return Action("Enter the dungeon", (x, y), partial(self._go, 1, marker))
                if marker.kind == "stairs_down":
                    return Action("Go down", (x, y), partial(self._go, depth + 1, marker))
                if marker.kind == "stairs_up" and depth:
                    return Action("Go up", (x, y), partial(self._go, depth - 1, marker))
        return None

    def _work(self, x: int, y: int) -> Action | None:
        world = self.view.world
        off_map = world.bounds and not world.bounds.contains(x, y)
        if self.hero.depth or off_map or self.view.walkable(x, y):
            return None
        patch = world.read(x, y, 1, 1)
        ground, surface = patch.layers["ground"].item(), patch.layers["surface"].item()
        if world.surfaces[surface].name == "wood":
            return Action("Chop", (x, y), partial(self._chop, patch))
        if "water" in world.kinds[ground].style and not surface and "bridge" in world.surfaces:
            if not self.hero.logs:
                return Action("Chop a tree for logs", (x, y), None)
            return Action("Lay a bridge", (x, y), partial(self._bridge, x, y))
        return None

    def _chop(self, patch: tl.Patch) -> None:
        if len(trees := patch.props[patch.props["wood"]]):
            self.view.world.remove_prop(trees[-1])
        else:  # Some recipes paint their woods as a surface.
            self.view.world.set(patch.rect.x, patch.rect.y, surface="empty")
        self.hero.logs += _LOGS_A_TREE

    def _bridge(self, x: int, y: int) -> None:
        self.view.world.set(x, y, surface="bridge")
        self.hero.logs -= 1

    def _go(self, depth: int, marker: tl.Marker) -> None:
        """The stairs of two floors line up, so only the top of a dungeon moves the hero."""
        hero, (x, y) = self.hero, marker[1:3]
        if marker.kind == self._marker:
            hero.entrance = x, y
        floor = self._floor(depth)
        if marker.kind == self._marker:
            x, y = floor.spawn()
        elif hero.entrance and not depth:
            (x, y), hero.entrance = hero.entrance, None
        self.view.close()
        self.view = tl.PygameView(floor, scale=self.view.scale)
        hero.depth, self.facing, self._goal = depth, (0, 1), None
        self._stand_on(x, y)

    def _floor(self, depth: int) -> tl.World:
        if not depth:
            return self.top
        if self.hero.entrance:
            floors = self.top.enter(tl.Marker("", *self.hero.entrance, 0))
            return floors[min(depth, len(floors)) - 1]
        # The recipe is itself a dungeon, and its next floor is the same with another number.
        bundle = self.top.bundle()
        stages = [
            one.model_copy(update={"floor": one.floor + depth})
            if isinstance(one, tl.Dungeon)
            else one
            for one in bundle.stages
        ]
        return tl.World(bundle.model_copy(update={"stages": tuple(stages)}))

    def _stand_on(self, x: int, y: int) -> None:
        self.hero.x, self.hero.y = x + 0.5, y + 0.5
