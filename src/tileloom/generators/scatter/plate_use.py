"""Which clips of a plate a stage makes into props, how large they are and how they look."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Self

import pydantic

from tileloom.core.errors import TileloomError, unknown
from tileloom.engine.features import SIXTEENTHS
from tileloom.engine.model import Model, ParameterError, Share
from tileloom.generators.scatter.fill import MAX_SIZES

MAX_FOOTPRINT = 32 * SIXTEENTHS

_Side = Annotated[int, pydantic.Field(ge=1, le=MAX_FOOTPRINT)]


class PlateUse(Model):
    """A stage knows only names and `footprints`. The rest is for whoever loads the plate."""

    plate: Annotated[str, pydantic.BeforeValidator(str)] | None = None
    """A built-in plate's name, or the path of an SVG file or a folder of PNG files."""
    only: tuple[str, ...] = ()
    """The clips to take from the plate; by default, all."""
    unit_tiles: float | None = pydantic.Field(default=None, ge=0.01, le=1000)
    """How many tiles the width of the plate's `unit` layer spans."""
    footprint_scale: float = pydantic.Field(default=1, ge=0.1, le=4)
    """Multiplies the plate's footprints and not its art. Below 1, props crowd into one another."""
    decoration: bool = False
    """Whether the props can be walked through."""
    wood: bool = False
    """Whether the tiles under the props have the `wood` surface."""
    tint: Share = 0.5
    """How much colours vary from prop to prop."""
    shadow: Share = 0.3
    """The opacity of shadows."""
    outline: float = pydantic.Field(default=1, ge=0, le=4)
    """Multiplies the width of the plate's strokes."""
    pastel: Share = 0
    """How far strokes fade to a pastel."""
    mirror: bool = True
    """Whether half of the props are flipped left to right."""
    footprints: Mapping[str, tuple[_Side, _Side]] = pydantic.Field(default={}, max_length=MAX_SIZES)
    """Each clip's width and height in sixteenths of a tile; by default, from the plate."""

    @pydantic.model_validator(mode="after")
    def _has_clips(self) -> Self:
        if self.plate is None and not self.footprints:
            raise ParameterError("plate", 'is required, such as "conifers" or "art/trees.svg"')
        self._check_clips("only", self.only)
        return self

    def _check_clips(self, parameter: str, names: Iterable[str]) -> None:
        """Refuse unknown names, once the plate has been measured."""
        for name in names if self.footprints else ():
            if name not in self.footprints:
                raise ParameterError(parameter, str(unknown("clip", name, sorted(self.footprints))))

    @property
    def clip_names(self) -> list[str]:
        return sorted(set(self.only or self.footprints))

    @property
    def clip_sizes(self) -> list[tuple[int, int]]:
        if not self.footprints:
            raise TileloomError("inside another stage's `parts`, it needs its `footprints` given")
        return [self.footprints[name] for name in self.clip_names]
