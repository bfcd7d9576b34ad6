"""From a recipe's plates to the footprints that its stages pack and the art that draws them."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from tileloom.art.plates import Plate, load_plate, plate_names
from tileloom.art.sprites import Drawing, Look, SpriteAtlas
from tileloom.core.errors import TileloomError, about, quote, unknown
from tileloom.engine.features import SIXTEENTHS
from tileloom.engine.stage import Stage
from tileloom.generators.scatter.stage import MAX_FOOTPRINT, Scatter

MAX_SPRITE_TILES = 64


def plate_beside(folder: Path, stage: Stage) -> Stage:
    """`stage`, with the path of its plate taken from `folder`."""
    if not isinstance(stage, Scatter) or stage.plate is None or stage.plate in plate_names():
        return stage
    path = folder / stage.plate
    # A bare word that names no file is a misspelt built-in plate, and the loader will say so.
    if path.name == stage.plate and not path.suffix and not path.exists():
        return stage
    return stage.model_copy(update={"plate": str(path.absolute())})


class Plates:
    """The plates of one world, each loaded once, when it is first needed."""

    def __init__(self) -> None:
        self._load = cache(load_plate)

    def measured(self, stage: Stage) -> Stage:
        """`stage` with its footprints frozen as integers, if it has a plate and lacks them."""
        if not isinstance(stage, Scatter) or stage.footprints or stage.plate is None:
            return stage
        with about(f"stage {stage.name!r}"):
            footprints = _footprints(self._load(stage.plate), stage)
            return type(stage)(**dict(stage) | {"footprints": footprints})

    def atlas(self, stages: Iterable[Stage]) -> SpriteAtlas:
        """The art of every clip of `stages`, numbered as the world's props number them."""
        drawings: list[Drawing | None] = []
        for stage in stages:
            if isinstance(stage, Scatter) and stage.plate is not None:
                with about(f"stage {stage.name!r}"):
                    drawings += _drawings(self._load(stage.plate), stage)
            else:
                drawings += [None] * len(stage.clips)
        return SpriteAtlas(drawings)


def _footprints(plate: Plate, stage: Scatter) -> dict[str, tuple[int, int]]:
    zoom = SIXTEENTHS / plate.tile_width(stage.unit_tiles)
    footprints = {}
    for clip in plate.clips:
        w, h = (max(round(side * zoom), 1) for side in clip.footprint[2:])
        if max(w, h) > MAX_FOOTPRINT:
            limit = MAX_FOOTPRINT // SIXTEENTHS
            raise _too_large(stage, f"the footprint of {quote(clip.name)}", limit)
        footprints[clip.name] = w, h
    return footprints


def _drawings(plate: Plate, stage: Scatter) -> list[Drawing]:
    look = Look(stage.tint, stage.shadow, stage.outline, stage.pastel, stage.mirror)
    width = plate.tile_width(stage.unit_tiles)
    drawings = {clip.name: Drawing(plate, n, width, look) for n, clip in enumerate(plate.clips)}
    for name in stage.clips:
        if name not in drawings:
            raise TileloomError(f"{stage.plate}: {unknown('clip', name, drawings)}")
        if drawings[name].reach > MAX_SPRITE_TILES:
            raise _too_large(stage, f"the crop of {quote(name)}", MAX_SPRITE_TILES)
    return [drawings[name] for name in stage.clips]


def _too_large(stage: Scatter, what: str, limit: int) -> TileloomError:
    return TileloomError(f"{stage.plate}: {what} spans over {limit} tiles; lower `unit_tiles`")
