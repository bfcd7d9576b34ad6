"""From a recipe's plates to the footprints that its stages pack and the art that draws them."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from tileloom.art.plates import Plate, load_plate, plate_names
from tileloom.art.sprites import Drawing, Look, SpriteAtlas
from tileloom.core.errors import TileloomError, about, quote, unknown
from tileloom.core.files import alike, as_on_disk
from tileloom.engine.features import SIXTEENTHS
from tileloom.engine.stage import Stage
from tileloom.generators.places import Entrances
from tileloom.generators.scatter.marker_props import MarkerProps
from tileloom.generators.scatter.planting import Planting
from tileloom.generators.scatter.plate_use import MAX_FOOTPRINT, PlateUse
from tileloom.generators.scatter.sprinkle import Sprinkle

MAX_SPRITE_TILES = 64

PlateFiles = Mapping[str, Mapping[str, bytes]]

_Use = TypeVar("_Use", bound=PlateUse)


def plantings_of(stage: Stage) -> Sequence[PlateUse]:
    """Each use of a plate in `stage`, in the order of its clips."""
    if isinstance(stage, Sprinkle):
        return stage.plantings
    return [stage] if isinstance(stage, PlateUse) else []


def plates_named(stages: Iterable[Stage]) -> list[str]:
    users = (_on_floors(stage) or stage for stage in stages)
    names = (planting.plate for stage in users for planting in plantings_of(stage))
    return [name for name in dict.fromkeys(names) if name is not None]


def with_plantings(stage: Stage, changes: Callable[[PlateUse], dict[str, Any]]) -> Stage:
    """`stage`, with the parameters that `changes` gives for each of its plantings."""

    def changed(planting: _Use) -> _Use:
        new = changes(planting)
        return type(planting)(**dict(planting) | new) if new else planting

    if below := _on_floors(stage):
        with about("marker_props"):
            return stage.model_copy(update={"marker_props": changed(below)})
    if isinstance(stage, Sprinkle):
        plantings = []
        for number, planting in enumerate(stage.plantings, start=1):
            with about(f"plantings[{number}]"):
                plantings.append(changed(planting))
        return stage.model_copy(update={"plantings": tuple(plantings)})
    return changed(stage) if isinstance(stage, PlateUse) else stage


def _on_floors(stage: Stage) -> MarkerProps | None:
    """Its plate is measured and saved with the world above, whose props never show it."""
    return stage.marker_props if isinstance(stage, Entrances) else None


def plate_beside(folder: Path, stage: Stage) -> Stage:
    """`stage`, with the paths of its plates taken from `folder`."""

    def located(planting: PlateUse) -> dict[str, Any]:
        if planting.plate is None or planting.plate in plate_names():
            return {}
        path = folder / as_on_disk(folder, planting.plate)
        if not os.path.exists(path):  # noqa: PTH110 - Path raises for a name that is too long.
            path = folder / planting.plate
            # A bare word is a misspelt built-in plate, and the loader will say so.
            if path.name == planting.plate and not path.suffix:
                return {}
        return {"plate": str(path.absolute())}

    return with_plantings(stage, located)


class Plates:
    """The plates of one world, each loaded once, when it is first needed."""

    def __init__(self, embedded: PlateFiles) -> None:
        self._embedded = embedded  # These are not looked for on the disk.
        self._loaded: dict[str, Plate] = {}

    def from_disk(self, stages: Iterable[Stage]) -> dict[str, Plate]:
        """The plates that `stages` name, but for the embedded ones."""
        names = (name for name in plates_named(stages) if name not in self._embedded)
        return {name: self._load(name) for name in names}

    def files(self, stages: Iterable[Stage]) -> PlateFiles:
        """The files of each plate that `stages` name. Embedded ones are not parsed for it."""
        embedded = self._embedded
        return {
            name: embedded[name] if name in embedded else self._load(name).files
            for name in plates_named(stages)
        }

    def measured(self, stage: Stage) -> Stage:
        """`stage` with its footprints frozen as integers, if it has a plate and lacks them."""

        def frozen(planting: PlateUse) -> dict[str, Any]:
            if planting.footprints or planting.plate is None:
                return {}
            footprints = _footprints(self._load(planting.plate), planting)
            return {"footprints": footprints} | _respelt(planting, footprints)

        with about(f"stage {stage.name!r}"):
            return with_plantings(stage, frozen)

    def atlas(self, stages: Iterable[Stage]) -> SpriteAtlas:
        """The art of every clip of `stages`, numbered as the world's props number them."""
        drawings: list[Drawing | None] = []
        for stage in stages:
            plantings = plantings_of(stage)
            drawings += [] if plantings else [None] * len(stage.clips)
            for planting in plantings:
                if planting.plate is None:
                    drawings += [None] * len(planting.clip_names)
                    continue
                with about(f"stage {stage.name!r}"):
                    drawings += _drawings(self._load(planting.plate), planting)
        return SpriteAtlas(drawings)

    def _load(self, name: str) -> Plate:
        if name not in self._loaded:
            if name in self._embedded:
                self._loaded[name] = Plate.from_files(name, self._embedded[name])
            else:
                self._loaded[name] = _built_in(name) if name in plate_names() else load_plate(name)
        return self._loaded[name]


# Worlds share these, so that trying seeds does not parse them again. A user's file may change.
_built_in = cache(load_plate)


def _footprints(plate: Plate, planting: PlateUse) -> dict[str, tuple[int, int]]:
    zoom = SIXTEENTHS * planting.footprint_scale / plate.tile_width(planting.unit_tiles)
    footprints = {}
    for clip in plate.clips:
        w, h = (max(round(side * zoom), 1) for side in clip.footprint[2:])
        if max(w, h) > MAX_FOOTPRINT:
            limit = MAX_FOOTPRINT // SIXTEENTHS
            raise _too_large(planting, f"the footprint of {quote(clip.name)}", limit)
        footprints[clip.name] = w, h
    return footprints


def _respelt(planting: PlateUse, clips: Collection[str]) -> dict[str, Any]:
    """The parameters that name clips in another letter case than the plate, as it spells them."""
    names: dict[str, Any] = {"only": tuple(alike(name, clips) for name in planting.only)}
    if isinstance(planting, Planting):
        names["weights"] = {alike(name, clips): n for name, n in planting.weights.items()}
    return {key: value for key, value in names.items() if value != getattr(planting, key)}


def _drawings(plate: Plate, planting: PlateUse) -> list[Drawing]:
    look = Look(planting.tint, planting.shadow, planting.outline, planting.pastel, planting.mirror)
    width = plate.tile_width(planting.unit_tiles)
    drawings = {clip.name: Drawing(plate, n, width, look) for n, clip in enumerate(plate.clips)}
    for name in planting.clip_names:
        if name not in drawings:
            raise TileloomError(f"{planting.plate}: {unknown('clip', name, drawings)}")
        if drawings[name].reach > MAX_SPRITE_TILES:
            raise _too_large(planting, f"the crop of {quote(name)}", MAX_SPRITE_TILES)
    return [drawings[name] for name in planting.clip_names]


def _too_large(planting: PlateUse, what: str, limit: int) -> TileloomError:
    return TileloomError(f"{planting.plate}: {what} spans over {limit} tiles; lower `unit_tiles`")
