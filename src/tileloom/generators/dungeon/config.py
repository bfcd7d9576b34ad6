"""The settings of a dungeon's layout, and the sizes that they allow."""

from typing import Annotated, Self

import pydantic

from tileloom.core.errors import TileloomError, whole
from tileloom.engine.model import Model, ParameterError, Share

MAX_SIDE = 2**16
MAX_TILES = 2**26
MAX_LEAVES = 2**22
MAX_FLOOR = 2**31 - 1

STAIRS_ROOM = 3
"""The side of the least room that has a way around its stairs."""

Floor = Annotated[int, pydantic.Field(ge=0, le=MAX_FLOOR)]
_Length = Annotated[int, pydantic.Field(ge=1, le=MAX_SIDE)]
_Count = Annotated[int, pydantic.Field(ge=0, le=10**6)]


class DungeonConfig(Model):
    """How a map is cut into leaves, and what is dug in them. Zero always means zero."""

    min_leaf: _Length = 7
    """No cut leaves a piece thinner than this."""
    max_leaf: _Length = 16
    """A piece with a longer side is cut again, if it can be."""
    min_room: _Length = 3
    """The shortest side of a room."""
    room_pad: int = pydantic.Field(default=1, ge=0, le=MAX_SIDE)
    """Solid tiles between a room and the edge of its leaf."""
    stop_chance: Share = 0.3
    """The chance that a piece within `max_leaf` stays whole, for a larger room."""
    max_depth: _Count | None = None
    """The most cuts between the map and a leaf. Without it, rooms keep their size on any map."""
    stub_attempts: _Count = 24
    """How often to look for a place for a dead end; at most once for each tile of the map."""
    max_stubs: _Count = 4
    """The most dead ends."""
    loop_chance: Share = 0.0
    """The chance of trying one more corridor, for each `min_leaf` tiles of each cut."""
    door_chance: Share = 1.0
    """The chance of a door where a corridor meets a room."""

    @pydantic.model_validator(mode="after")
    def _rooms_fit_leaves(self) -> Self:
        if self.min_leaf < (least := self.min_room + 2 * self.room_pad):
            problem = f"must be at least min_room + 2 * room_pad = {least}, got {self.min_leaf}"
            raise ParameterError("min_leaf", problem)
        if self.max_leaf < self.min_leaf:
            problem = f"must be at least min_leaf = {self.min_leaf}, got {self.max_leaf}"
            raise ParameterError("max_leaf", problem)
        return self


def checked_size(w: int, h: int, config: DungeonConfig) -> tuple[int, int]:
    """Return a size that holds a room inside a solid rim and fits in memory, or refuse it."""
    w, h = whole("width", w, 1, MAX_SIDE), whole("height", h, 1, MAX_SIDE)
    if min(w, h) < (least := max(config.min_room, STAIRS_ROOM) + 2 * max(config.room_pad, 1)):
        raise TileloomError(
            f"a dungeon of {w}x{h} has no space for a room and its walls; "
            f"with this min_room and room_pad, make it at least {least}x{least}"
        )
    if w * h > MAX_TILES:
        raise TileloomError(
            f"a dungeon of {w}x{h} is past the limit of {MAX_TILES:,} tiles; "
            "make it smaller, or endless"
        )
    if (w // config.min_leaf) * (h // config.min_leaf) > MAX_LEAVES:
        raise TileloomError(
            f"a dungeon of {w}x{h} with min_leaf = {config.min_leaf} could pass the limit of "
            f"{MAX_LEAVES:,} rooms; make it smaller, or raise min_leaf"
        )
    return w, h
