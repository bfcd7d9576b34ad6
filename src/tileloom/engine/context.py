"""What a stage, field or plan knows of its world, tiles apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np

from tileloom.core.errors import TileloomError, unknown
from tileloom.core.rect import Rect
from tileloom.core.rng import Xoroshiro128PP
from tileloom.core.seed import Seed
from tileloom.engine.catalogue import CATALOGUE
from tileloom.engine.kinds import Kinds

if TYPE_CHECKING:
    from tileloom.engine.field import Sampler
    from tileloom.engine.plan import Regions


@dataclass(frozen=True)
class Context:
    seed: Seed
    """The world's seed mixed with the owner's name, so that no other stage disturbs it."""
    bounds: Rect | None
    kinds: Kinds
    surfaces: Kinds
    fields: Mapping[str, "Sampler"]
    plans: Mapping[str, "Regions[Any]"]
    labels: Mapping[str, Sequence[str]]
    """The names that earlier stages gave to the values of their layers."""
    first_clip: int = 0
    """The world's number for the first of the stage's `clips`."""
    prepared: Any = None
    """What the owner's `prepare` returned."""

    @cached_property
    def key(self) -> np.uint64:
        """The seed's key, for kernels to hash positions with."""
        return self.seed.key

    def rng(self, x: int, y: int) -> Xoroshiro128PP:
        """A stream of random numbers that belongs to one position, such as a region's corner."""
        return Xoroshiro128PP(self.seed.derive(f"{index(x)},{index(y)}"))

    def kind(self, name: str) -> int:
        """The byte that stands for a kind in the `ground` layer."""
        return _value(self.kinds, name, "kinds")

    def surface(self, name: str) -> int:
        """The byte that stands for a kind in the `surface` layer."""
        return _value(self.surfaces, name, "surfaces")

    def field(self, name: str) -> "Sampler":
        if name not in self.fields:
            raise TileloomError(f"{unknown('field', name, self.fields)} (only those above count)")
        return self.fields[name]

    def plan(self, name: str) -> "Regions[Any]":
        if name not in self.plans:
            raise unknown("plan", name, self.plans)
        return self.plans[name]


def _value(table: Kinds, name: str, declaration: str) -> int:
    if name not in table and name in CATALOGUE:
        raise TileloomError(f"this world has no {name!r}; add it to the stage's `{declaration}`")
    return table.value(name)
