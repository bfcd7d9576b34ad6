"""Cut a field into bands of ground."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
import pydantic

from tileloom.core.errors import TileloomError
from tileloom.engine.area import Area
from tileloom.engine.context import Context
from tileloom.engine.field import Level
from tileloom.engine.kinds import Name
from tileloom.engine.model import Model
from tileloom.engine.stage import Stage


class Band(Model):
    kind: Name
    below: Level | None = None
    """Where the band ends. The last band may leave it out, and then has no end."""


class Bands(Stage):
    """Give each tile the kind of the first band that its value lies below; others stay."""

    field: Name
    bands: Sequence[Band] = pydantic.Field(min_length=1, max_length=255)

    @pydantic.model_validator(mode="after")
    def _bands_rise(self) -> Self:
        ends = [np.inf if band.below is None else band.below for band in self.bands]
        if any(low >= high for low, high in pairwise(ends)):
            given = ", ".join(str(band.below) for band in self.bands)
            raise TileloomError(f"bands: each `below` must be above the one before, got {given}")
        return self

    @property
    def kinds(self) -> Sequence[str]:
        return [band.kind for band in self.bands]

    def prepare(self, context: Context) -> None:
        context.field(self.field)  # A misspelt name fails on loading, not at the first read.

    def apply(self, area: Area) -> None:
        values = area.field(self.field)
        for band in reversed(self.bands):
            inside = True if band.below is None else values < band.below
            np.copyto(area["ground"], np.uint8(area.kind(band.kind)), where=inside)

    def preview(self, area: Area) -> None:
        self.apply(area)
